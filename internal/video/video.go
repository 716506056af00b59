// Package video makes a WebM film of WebP pictures. It encodes nothing: a lossy WebP picture is a VP8 key frame.
package video

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"
)

// The ids of the Matroska elements, from RFC 8794 and RFC 9559.
const (
	idHeader, idDocType, idDocTypeVersion, idDocTypeReadVersion = 0x1A45DFA3, 0x4282, 0x4287, 0x4285
	idSegment, idInfo, idTimestampScale, idDuration             = 0x18538067, 0x1549A966, 0x2AD7B1, 0x4489
	idMuxingApp, idWritingApp                                   = 0x4D80, 0x5741
	idTracks, idTrackEntry, idTrackNumber, idTrackUID           = 0x1654AE6B, 0xAE, 0xD7, 0x73C5
	idTrackType, idCodecID, idVideo, idWidth, idHeight          = 0x83, 0x86, 0xE0, 0xB0, 0xBA
	idCues, idCuePoint, idCueTime, idCuePositions               = 0x1C53BB6B, 0xBB, 0xB3, 0xB7
	idCueTrack, idCueCluster                                    = 0xF7, 0xF1
	idCluster, idTimestamp, idSimpleBlock                       = 0x1F43B675, 0xE7, 0xA3
)

// Film is a list of pictures, each shown until the next. Its zero value is empty.
type Film struct {
	frames        []frame
	width, height int
}

type frame struct {
	at  time.Duration
	vp8 []byte
}

// Add appends a picture. Its time must be a millisecond or more after that of the last.
func (f *Film) Add(at time.Duration, webp []byte) error {
	vp8 := keyFrameOf(webp)
	if vp8 == nil {
		return errors.New("the picture is not a lossy WebP")
	}
	if len(f.frames) == 0 {
		const sizeBits = 1<<14 - 1
		f.width, f.height = int(binary.LittleEndian.Uint16(vp8[6:])&sizeBits), int(binary.LittleEndian.Uint16(vp8[8:])&sizeBits)
	}
	f.frames = append(f.frames, frame{at, vp8})
	return nil
}

func keyFrameOf(webp []byte) []byte {
	if len(webp) < 12 || string(webp[:4]) != "RIFF" || string(webp[8:12]) != "WEBP" {
		return nil
	}
	for rest := webp[12:]; len(rest) >= 8; {
		size := int64(binary.LittleEndian.Uint32(rest[4:]))
		if size > int64(len(rest)-8) {
			return nil
		}
		if data := rest[8 : 8+size]; string(rest[:4]) == "VP8 " && size >= 10 && bytes.Equal(data[3:6], []byte{0x9d, 0x01, 0x2a}) {
			return data
		}
		rest = rest[min(int64(len(rest)), 8+size+size%2):]
	}
	return nil
}

// WebM gives the film, with its last picture held for a while. It is nil for one with no picture.
func (f *Film) WebM(hold time.Duration) []byte {
	if len(f.frames) == 0 {
		return nil
	}
	// A player ends with the last frame, whatever duration is stated.
	last := f.frames[len(f.frames)-1]
	frames := append(slices.Clone(f.frames), frame{last.at + hold, last.vp8})
	length := binary.BigEndian.AppendUint64(nil, math.Float64bits(float64((last.at + hold).Milliseconds())))
	head := slices.Concat(
		element(idInfo, number(idTimestampScale, int(time.Millisecond)), element(idDuration, length), text(idMuxingApp, "Rote"), text(idWritingApp, "Rote")),
		element(idTracks, element(idTrackEntry, number(idTrackNumber, 1), number(idTrackUID, 1), number(idTrackType, 1), text(idCodecID, "V_VP8"),
			element(idVideo, number(idWidth, f.width), number(idHeight, f.height)))),
	)
	// All numbers have one width, so the size of the index is known before what it points to.
	position := len(head) + len(element(idCues, bytes.Repeat(cuePoint(0, 0), len(frames))))
	var cues, clusters [][]byte
	for _, each := range frames {
		const firstTrack, isKeyFrame = 0x81, 0x80
		ms := int(each.at.Milliseconds())
		cluster := element(idCluster, number(idTimestamp, ms), element(idSimpleBlock, []byte{firstTrack, 0, 0, isKeyFrame}, each.vp8))
		cues, clusters = append(cues, cuePoint(ms, position)), append(clusters, cluster)
		position += len(cluster)
	}
	return slices.Concat(
		element(idHeader, text(idDocType, "webm"), number(idDocTypeVersion, 2), number(idDocTypeReadVersion, 2)),
		element(idSegment, append([][]byte{head, element(idCues, cues...)}, clusters...)...),
	)
}

func cuePoint(ms, position int) []byte {
	return element(idCuePoint, number(idCueTime, ms), element(idCuePositions, number(idCueTrack, 1), number(idCueCluster, position)))
}

func element(id uint32, content ...[]byte) []byte {
	const eightByteSize = 1 << 56
	body := slices.Concat(content...)
	head := bytes.TrimLeft(binary.BigEndian.AppendUint32(nil, id), "\x00")
	if len(body) < 0x7f {
		return slices.Concat(head, []byte{0x80 | byte(len(body))}, body)
	}
	return slices.Concat(binary.BigEndian.AppendUint64(head, eightByteSize|uint64(len(body))), body)
}

func number(id uint32, value int) []byte {
	return element(id, binary.BigEndian.AppendUint32(nil, uint32(value)))
}

func text(id uint32, value string) []byte { return element(id, []byte(value)) }
