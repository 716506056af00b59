package macropages

import (
	"fmt"
	"strconv"

	"rote/internal/page"
)

// shape is that of the part of a picture that is shown: its least width in the page's pixels, and width to height.
type shape struct{ leastWidth, proportion float64 }

var (
	repairShape   = shape{640, 2.5}
	questionShape = shape{760, 1.7}
)

// partOf gives the part of a picture that shows its elements among their neighbours, or the whole if it marks none.
func partOf(picture page.Spotted, s shape) page.Box {
	left, top, right, bottom := picture.Width, picture.Height, 0.0, 0.0
	for _, box := range picture.Boxes {
		if box != nil {
			left, top, right, bottom = min(left, box.X), min(top, box.Y), max(right, box.X+box.Width), max(bottom, box.Y+box.Height)
		}
	}
	if right <= left {
		return page.Box{Width: picture.Width, Height: picture.Height}
	}
	return s.around(page.Box{X: left, Y: top, Width: right - left, Height: bottom - top}, picture.Width, picture.Height)
}

// around stays inside a picture of that width and height.
func (s shape) around(box page.Box, width, height float64) page.Box {
	const margin = 60
	w := min(max(s.leastWidth, box.Width+margin, (box.Height+margin)*s.proportion), width)
	h := min(max(w/s.proportion, box.Height+margin), height)
	return page.Box{X: min(max(box.X+(box.Width-w)/2, 0), width-w), Y: min(max(box.Y+(box.Height-h)/2, 0), height-h), Width: w, Height: h}
}

func px(length float64) string { return strconv.FormatFloat(length, 'f', 0, 64) }

func viewBox(b page.Box) string {
	return fmt.Sprintf("%.0f %.0f %.0f %.0f", b.X, b.Y, b.Width, b.Height)
}

func boxOf(b [4]int) page.Box {
	return page.Box{X: float64(b[0]), Y: float64(b[1]), Width: float64(b[2]), Height: float64(b[3])}
}
