package player

import (
	"errors"

	"rote/internal/macro"
	"rote/internal/page"
)

// maxInPicture bounds the steps that share one picture.
const maxInPicture = 30

// Album keeps pictures of the elements that steps use, so that a repair can be reviewed by eye. With one, each repair
// has a picture of its new element.
type Album interface {
	// Wants reports whether a step's own element is to be pictured. It is called once for each.
	Wants(m *macro.Macro, index int) bool
	// Keep is given that picture, with one box, when the step has found its element.
	Keep(m *macro.Macro, index int, picture page.Spotted)
}

// takePictures comes before a try at a step, after which its element may be gone.
func (s *search) takePictures() {
	switch {
	case s.Album == nil:
	case s.made != nil:
		if s.made.Picture == nil {
			s.made.Picture = s.spot(s.step)
		}
	case !s.isPictured:
		s.isPictured = true
		s.pictureForm()
	}
}

// pictureForm takes one picture for the current step and those that stay on its page: the fields that it and the next
// ones fill, and the step after them.
func (s *search) pictureForm() {
	var steps []macro.Step
	var places []*macro.Step
	for at := s.at; at < len(s.macro.Steps) && len(steps) < maxInPicture; at++ {
		step := &s.macro.Steps[at]
		if known := s.recall(at); stanceOf(*step) == mends && !isNamedByData(step.Target) && !known.isPictured && known.repair == nil {
			steps, places = append(steps, *step), append(places, step)
		} else if at == s.at {
			return
		}
		if !fills(*step) || step.Options.PressEnter {
			break
		}
	}
	s.Memory.change(s.here(), func(k *knowledge) { k.isPictured = true })
	picture := s.spot(steps...)
	if picture == nil {
		return
	}
	if s.spotted == nil {
		s.spotted = map[*macro.Step]page.Spotted{}
	}
	for i, box := range picture.Boxes {
		if box != nil {
			own := *picture
			own.Boxes = []*page.Box{box}
			s.spotted[places[i]] = own
			s.Memory.change(places[i], func(k *knowledge) { k.isPictured = true })
		}
	}
}

// spot gives nil where there is no picture to be had, which fails no row.
func (s *search) spot(steps ...macro.Step) *page.Spotted {
	var queries []page.Query
	for _, step := range steps {
		q, err := s.query(step)
		if err != nil {
			break
		}
		queries = append(queries, q)
	}
	if len(queries) == 0 {
		return nil
	}
	picture, err := s.Page.Spot(s.ctx, queries...)
	if err != nil {
		return nil
	}
	return &picture
}

// keepPicture passes a step's picture on if it is of the step's own element, and not of a decoy.
func (s *search) keepPicture(outcome error) {
	picture, isThere := s.spotted[s.here()]
	delete(s.spotted, s.here())
	if isThere && s.made == nil && s.repair == nil && (outcome == nil || errors.Is(outcome, errWouldSubmit)) {
		s.Album.Keep(s.macro, s.at, picture)
	}
}
