package video

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
	"time"
)

// That a browser plays a film is tested in package executor, which has real pictures.

func chunk(name string, data []byte) []byte {
	return slices.Concat([]byte(name), binary.LittleEndian.AppendUint32(nil, uint32(len(data))), data, make([]byte, len(data)%2))
}

func webp(chunks ...[]byte) []byte {
	return chunk("RIFF", slices.Concat([]byte("WEBP"), slices.Concat(chunks...)))
}

var keyFrame = []byte{0, 0, 0, 0x9d, 0x01, 0x2a, 64, 0, 48, 0}

func TestOnlyAWholeLossyPictureIsTaken(t *testing.T) {
	var film Film
	whole := webp(chunk("ICCP", []byte("odd")), chunk("VP8 ", keyFrame))
	for end := range whole {
		if film.Add(0, whole[:end]) == nil {
			t.Fatalf("the first %d bytes were taken for a picture", end)
		}
	}
	if film.Add(0, webp(chunk("VP8L", keyFrame))) == nil || film.WebM(time.Second) != nil {
		t.Error("a lossless picture was taken")
	}
	if err := film.Add(0, whole); err != nil || film.width != 64 || film.height != 48 {
		t.Errorf("got %v, and %d by %d", err, film.width, film.height)
	}
}

func TestTheIndexPointsAtTheFrames(t *testing.T) {
	for _, count := range []int{1, 50} {
		var film Film
		for i := range count {
			if err := film.Add(time.Duration(i)*time.Second, webp(chunk("VP8 ", keyFrame))); err != nil {
				t.Fatal(err)
			}
		}
		data := film.WebM(time.Second)
		_, segment, _ := bytes.Cut(data, binary.BigEndian.AppendUint32(nil, idSegment))
		segment = segment[8:]
		entries := bytes.Split(segment, []byte{idCueCluster, 0x84})[1:]
		if len(entries) != count+1 {
			t.Fatalf("%d pictures have %d entries", count, len(entries))
		}
		for i, entry := range entries {
			cluster := segment[binary.BigEndian.Uint32(entry):]
			if binary.BigEndian.Uint32(cluster) != idCluster || !bytes.HasPrefix(cluster[5:], number(idTimestamp, i*1000)) {
				t.Errorf("entry %d of %d points at % x", i, count, cluster[:12])
			}
		}
	}
}
