package macro

// Blocks returns, for each of some validated steps, the index of its partner:
//
//   - for if, its else, or its endIf when it has none
//   - for else, its endIf
//   - for loop, while and forEach, their endLoop
//   - for break and continue, the endLoop of its loop
//   - for endIf and endLoop, the step that opened the block
//   - for any other step, -1
func Blocks(steps []Step) []int {
	return matchBlocks(steps, "step", func(int, error) {})
}

// Loops gives the number of loops out to the one that a break or a continue is about.
func (s Step) Loops() int {
	count, _ := ParseCount(s.Value)
	return max(count, 1)
}

type openBlock struct {
	start int
	// branch is the if, or its else once that is seen.
	branch int
	breaks []int
}

// matchBlocks pairs the steps as Blocks says, and reports each one that has no place.
func matchBlocks(steps []Step, noun string, report func(step int, err error)) []int {
	partner := make([]int, len(steps))
	for i := range partner {
		partner[i] = -1
	}
	var ifs, loops []openBlock
	for i, step := range steps {
		switch step.Type {
		case If:
			ifs = append(ifs, openBlock{start: i, branch: i})
		case Loop, While, ForEach:
			loops = append(loops, openBlock{start: i, branch: i})
		case Break, Continue:
			switch out := step.Loops(); {
			case len(loops) == 0:
				report(i, invalid("%s stands outside any loop", step.Type))
			case out > len(loops):
				report(i, invalid("%s %d stands inside only %d", step.Type, out, len(loops)))
			default:
				loop := &loops[len(loops)-out]
				loop.breaks = append(loop.breaks, i)
			}
		case Else:
			if block := closing(steps, noun, i, ifs, loops, report); block != nil {
				if block.branch != block.start {
					report(i, invalid("the if at %s %d already has an else, at %[1]s %[3]d", noun, block.start+1, block.branch+1))
				}
				partner[block.branch], block.branch = i, i
			}
		case EndIf:
			if block := closing(steps, noun, i, ifs, loops, report); block != nil {
				partner[block.branch], partner[i] = i, block.start
				ifs = ifs[:len(ifs)-1]
			}
		case EndLoop:
			if block := closing(steps, noun, i, loops, ifs, report); block != nil {
				partner[block.start], partner[i] = i, block.start
				for _, exit := range block.breaks {
					partner[exit] = i
				}
				loops = loops[:len(loops)-1]
			}
		default:
		}
		if len(ifs)+len(loops) > MaxBlockDepth {
			report(i, tooMuch("blocks are nested more than %d deep", MaxBlockDepth))
			return partner
		}
	}
	where := ""
	if noun != "step" {
		where = " to the same list of " + noun + "s"
	}
	for _, block := range ifs {
		report(block.start, invalid("this if is never closed; add an endIf%s", where))
	}
	for _, block := range loops {
		report(block.start, invalid("this %s is never closed; add an endLoop%s", steps[block.start].Type, where))
	}
	return partner
}

func innermost(blocks []openBlock) *openBlock {
	if len(blocks) == 0 {
		return nil
	}
	return &blocks[len(blocks)-1]
}

// closing returns the block among own that step i belongs to. None of the other kind may be open inside it.
func closing(steps []Step, noun string, i int, own, other []openBlock, report func(int, error)) *openBlock {
	block, inner := innermost(own), innermost(other)
	switch {
	case block == nil && steps[i].Type == EndLoop:
		report(i, invalid("endLoop has no open loop, while or forEach before it"))
	case block == nil:
		report(i, invalid("%s has no open if before it", steps[i].Type))
	case inner != nil && inner.start > block.start:
		report(i, invalid("the %s at %s %d must be closed before this %s", steps[inner.start].Type, noun, inner.start+1, steps[i].Type))
	}
	return block
}
