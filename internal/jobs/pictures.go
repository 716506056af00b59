package jobs

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/repair"
	"rote/internal/store"
)

// This file keeps the pictures by which a person judges a repair or a question. They are a help, and no run fails
// for want of one. Those of steps lie in their macro's folder, and all others in their run's.

// questionExposure bounds the time by which a picture delays its question.
const questionExposure = 3 * time.Second

func (s *Service) pictureDir(owner string) string { return filepath.Join(s.home, "pictures", owner) }

func (s *Service) writePicture(owner, name string, picture any) {
	text, err := json.Marshal(picture)
	if err == nil && os.MkdirAll(s.pictureDir(owner), 0o700) == nil {
		_ = os.WriteFile(filepath.Join(s.pictureDir(owner), name), text, 0o600)
	}
}

// readPicture gives nil for a file that is missing or cut short.
func readPicture[T any](s *Service, owner, name string) (picture *T) {
	text, err := os.ReadFile(filepath.Join(s.pictureDir(owner), name))
	if err != nil || json.Unmarshal(text, &picture) != nil {
		return nil
	}
	return picture
}

// album is the run as a player.Album.
type album struct{ *run }

// Wants is true only in a run that is in no hurry, and until the step has a picture.
func (a album) Wants(m *macro.Macro, index int) bool {
	if a.idOf(m) == "" || (!a.IsDry && a.Trigger == "" && a.order == nil) {
		return false
	}
	_, err := os.Stat(filepath.Join(a.service.pictureDir(a.idOf(m)), stepKey(m, index)))
	return err != nil
}

func (a album) Keep(m *macro.Macro, index int, picture page.Spotted) {
	a.service.writePicture(a.idOf(m), stepKey(m, index), picture)
}

// Sketch is what a fingerprint tells of how its element looked. Boxes are x, y, width and height.
type Sketch struct {
	Name, Role string
	Box        [4]int
	Around     [][4]int
}

// RepairPictures show a repair's elements. Each may be nil.
type RepairPictures struct {
	Old, New *page.Spotted
	// Sketch stands in for Old.
	Sketch *Sketch
}

func sketchOf(before *repair.Print) *Sketch {
	if before == nil {
		return nil
	}
	sketch := &Sketch{Name: before.Name, Role: before.Role, Box: before.Own.Box}
	for _, rival := range before.Rivals {
		sketch.Around = append(sketch.Around, rival.Box)
	}
	return sketch
}

func (r *run) keepRepairPictures(id string, made *player.Repair) {
	s, pictures := r.service, RepairPictures{New: made.Picture, Sketch: sketchOf(made.Before)}
	if macroID := r.idOf(made.Macro); macroID != "" {
		pictures.Old = readPicture[page.Spotted](s, macroID, stepKey(made.Macro, made.Index))
		if made.Picture != nil && !made.IsForOneRow {
			// It is the old one of the step's next repair.
			album{r}.Keep(repaired(player.Finding{Macro: made.Macro, Index: made.Index, Repair: made}), made.Index, *made.Picture)
		}
	}
	if !r.Live {
		s.writePicture(r.id, id, pictures)
	}
}

// RepairPictures gives those that were kept with the repair's run.
func (s *Service) RepairPictures(ctx context.Context, id string) (RepairPictures, error) {
	db, err := s.store(ctx)
	if err != nil {
		return RepairPictures{}, err
	}
	r, err := db.Repair(ctx, id)
	if err != nil {
		return RepairPictures{}, err
	}
	return s.picturesOf(r), nil
}

func (s *Service) picturesOf(r store.Repair) RepairPictures {
	if pictures := readPicture[RepairPictures](s, r.RunID, r.ID); pictures != nil {
		return *pictures
	}
	return RepairPictures{}
}

// questionPicture has a box for each of its question's candidates.
type questionPicture struct {
	Question int
	page.Spotted
}

const questionFile = "question"

// keepQuestionPicture comes just before the question, so that any process can show both. A dialog holds its page.
func (r *run) keepQuestionPicture(ctx context.Context, p *page.Page, q player.Question) {
	stored, err := r.db.Run(ctx, r.id)
	if err != nil || q.Code == fault.DialogOpen {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, questionExposure)
	defer cancel()
	// This page has no hooks: a dialog that opens now must not ask while the row holds the run's one question.
	aside := p.Aside()
	var elements []page.Query
	for _, candidate := range CandidatesOf(q) {
		element, err := aside.ByRef(candidate.Ref)
		if err != nil {
			break
		}
		elements = append(elements, element)
	}
	picture, err := aside.Spot(ctx, elements...)
	if err != nil && len(elements) > 0 {
		picture, err = aside.Spot(ctx)
	}
	if err == nil {
		r.service.writePicture(r.id, questionFile, questionPicture{stored.QuestionCount + 1, picture})
	}
}

// Candidate is an element that a question offers.
type Candidate struct {
	page.Element
	Confidence float64
	Reasons    []string
	// Risky is set when only a person may approve it.
	Risky bool
}

// CandidatesOf gives a question's candidates, in the order in which an answer counts them.
func CandidatesOf(q player.Question) (candidates []Candidate) {
	_ = json.Unmarshal(q.Candidates, &candidates)
	return candidates
}

// QuestionPicture gives the page as it was when the run put that question, or nil.
func (s *Service) QuestionPicture(ctx context.Context, runID string, questionCount int) (*page.Spotted, error) {
	stored, err := s.record(ctx, runID)
	if err != nil {
		return nil, err
	}
	if picture := readPicture[questionPicture](s, stored.ID, questionFile); picture != nil && picture.Question == questionCount {
		return &picture.Spotted, nil
	}
	return nil, nil
}
