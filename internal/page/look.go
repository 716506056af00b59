package page

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/snip"
)

// sighting is the page's answer about one element, with the document that gave it.
type sighting struct {
	answer
	world *world
	// listeners were asked for right behind a question of the kind wantType, which saves a round trip.
	listeners listenerLists
}

// quarry is what is looked for: a target anywhere, or something in a document that is already known.
type quarry struct {
	subject
	world *world
	// hidden takes a hidden element when no visible one matches.
	hidden  bool
	refName string
}

func (q Query) quarry() quarry {
	if q.ref != nil {
		return quarry{subject: subject{Ref: q.ref.handle}, world: q.ref.world, refName: q.ref.name}
	}
	return quarry{subject: subject{Target: q.Target}}
}

func (s sighting) held() quarry { return quarry{subject: subject{Held: s.Handle}, world: s.world} }

func valueOf[T any](s sighting) (value T) {
	// The runtime is Rote's own, so a value that is there has the shape that was asked for.
	_ = json.Unmarshal(s.Value, &value)
	return value
}

// look is one try at finding an element and doing the page's part of the work.
func (o *op) look(q quarry, w want) (sighting, error) {
	if q.refName != "" {
		return o.lookByRef(q, w)
	}
	if q.world != nil {
		return o.ask(q.world, q, w)
	}
	start, err := o.startWorld(q.Target)
	if err != nil {
		return sighting{}, err
	}
	return o.lookFrom(start, q, w)
}

func (o *op) lookFrom(start *world, q quarry, w want) (sighting, error) {
	found, err := o.search(start, q, w)
	nearest, ok := errors.AsType[*setback](err)
	if !ok || !nearest.isAbsence() || found.Handle != 0 || q.Target.StaysInFrame() {
		return found, err
	}
	inner, unsure, err := o.innerWorlds(start)
	if err != nil {
		return sighting{}, err
	}
	var matches []sighting
	for _, world := range inner {
		if err := o.checkPace(); err != nil {
			return sighting{}, err
		}
		match, err := o.search(world, q, want{Kind: wantLocate})
		miss, missed := errors.AsType[*setback](err)
		switch {
		case err == nil:
			matches = append(matches, match)
		case !missed || miss.status == ambiguous || miss.status == doubted:
			return sighting{}, err
		case miss.status == loading:
			unsure = true
		case miss.status == hidden && nearest.status == missing:
			nearest = miss
		}
	}
	switch len(matches) {
	case 0:
		return sighting{}, o.absence(nearest, unsure)
	case 1:
		// The frame that is still loading may hold a second match.
		if unsure && !o.isLastTry && time.Since(read(o.tab, func() time.Time { return start.frame.committed })) < framePatience {
			return sighting{}, &setback{status: loading, seen: "a frame is still loading"}
		}
		return o.ask(matches[0].world, q, w)
	}
	several := &setback{status: ambiguous, seen: fmt.Sprintf("it matched in %d frames", len(matches))}
	for _, match := range matches {
		if described, err := o.describe(match.world, match.Handle); err == nil {
			several.candidates = append(several.candidates, described...)
		}
	}
	return sighting{}, several
}

// lookAll is look for a question about every match, in the first document that has any or else in all its frames.
func (o *op) lookAll(target *macro.Target, w want) ([]sighting, error) {
	q := quarry{subject: subject{Target: target}}
	start, err := o.startWorld(target)
	if err != nil {
		return nil, err
	}
	ask := func(in *world) (sighting, error) {
		if _, err := o.adoptClosedRoots(in, true); err != nil {
			return sighting{}, err
		}
		return o.ask(in, q, w)
	}
	if target.StaysInFrame() {
		found, err := ask(start)
		return []sighting{found}, err
	}
	return o.inFrames(start, ask)
}

func (o *op) inFrames(start *world, ask func(*world) (sighting, error)) ([]sighting, error) {
	found, err := ask(start)
	nearest, ok := errors.AsType[*setback](err)
	if !ok || !nearest.isAbsence() {
		return []sighting{found}, err
	}
	inner, unsure, err := o.innerWorlds(start)
	if err != nil {
		return nil, err
	}
	var all []sighting
	for _, world := range inner {
		if err := o.checkPace(); err != nil {
			return nil, err
		}
		found, err := ask(world)
		if miss, missed := errors.AsType[*setback](err); missed {
			if miss.status == doubted {
				return nil, err
			}
			unsure = unsure || miss.status == loading
		} else if err != nil {
			return nil, err
		} else {
			all = append(all, found)
		}
	}
	if len(all) == 0 {
		return nil, o.absence(nearest, unsure)
	}
	return all, nil
}

// search asks one document, with its closed shadow roots: they are sought once, and again after a miss.
func (o *op) search(in *world, q quarry, w want) (sighting, error) {
	if read(o.tab, func() bool { return in.nextCensus.IsZero() }) {
		if _, err := o.adoptClosedRoots(in, true); err != nil {
			return sighting{}, err
		}
	}
	found, err := o.ask(in, q, w)
	if miss, ok := errors.AsType[*setback](err); ok && miss.isAbsence() {
		if more, err := o.adoptClosedRoots(in, o.isLastTry); err != nil {
			return sighting{}, err
		} else if more {
			return o.ask(in, q, w)
		}
	}
	return found, err
}

func (o *op) ask(in *world, q quarry, w want) (sighting, error) {
	if w.Kind == wantType || w.Kind == wantSelect || w.Kind == wantFocus {
		if err := o.checkFrameClear(in, q); err != nil {
			return sighting{}, err
		}
	}
	t := o.tab
	t.mu.Lock()
	in.signal, w.Now = inputUnseen, w.Now && !in.hearsKeys
	t.mu.Unlock()
	// The page does some of the work itself, and may send a request before it answers.
	acts := w.Kind == wantSelect || w.Kind == wantCheck || w.Kind == wantType || w.Kind == wantSubmit
	if acts {
		o.markInput()
	}
	asked := question{Subject: q.subject, Want: w, Hidden: q.hidden, Explain: o.isLastTry, Learn: o.teaches(q, w)}
	asked.Late = o.left() < o.timeout/2 || (q.Target != nil && q.Target == o.fellBack)
	var chain []string
	var err error
	if asked.Learn {
		if chain, err = o.frameChain(in); err != nil {
			return sighting{}, err
		}
	}
	vigil := o.watching(q.Target)
	if vigil != nil {
		vigil.ask(&asked)
	}
	send := in.send
	if w.Now {
		send = in.sendAsUser
	}
	sent := send("seek", asked)
	var got answer
	var listeners listenerLists
	if w.Kind == wantType {
		listeners, err = o.askForListeners(in)
	}
	if err == nil {
		got, err = resultOf[answer](o, sent)
	}
	if vigil != nil {
		o.hear(vigil, got)
	}
	if got.Fallback != "" && o.fellBack != q.Target {
		o.fellBack = q.Target
		o.warn(fmt.Sprintf("%s matched nothing, so the fallback %q was used", q.Target, snip.To(got.Fallback, 200)))
	}
	if got.Learned != nil {
		o.keepLesson(got.Learned, chain)
	}
	found := sighting{got, in, listeners}
	if isSetback(err) && acts && read(t, func() bool { return in.signal == inputHit }) {
		return sighting{answer: answer{Status: statusOK, Done: true}, world: in}, nil
	}
	if err != nil {
		if acts && !isSetback(err) && (w.Now || o.signalOf(in) == inputHit) {
			o.inputs++
		}
		return found, err
	}
	switch got.Status {
	case statusOK:
		t.mu.Lock()
		defer t.mu.Unlock()
		in.frame.used = true
		return found, nil
	case stale:
		return found, staleRef(q.refName, "has left the page, or its row now shows something else; take a new snapshot")
	case invalid:
		failure := fault.New(fault.InvalidArgument, "%s", got.Seen)
		if q.Target != nil {
			failure.Target = q.Target.String()
		}
		return found, failure
	}
	if err := o.qualify(in, got.Candidates); err != nil {
		return found, err
	}
	return found, &setback{
		status: got.Status, seen: cmp.Or(got.Seen, "nothing matched"), candidates: got.Candidates, present: got.Handle != 0 || q.world != nil,
	}
}
