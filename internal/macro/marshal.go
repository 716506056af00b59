package macro

import (
	"bytes"
	"encoding/json"

	"rote/internal/plainjson"
)

// In JSON, options.to stands for either of two fields of Options.

func unmarshal(data []byte, v any) error {
	if len(data) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(v)
}

type plainOptions Options

// MarshalJSON writes Recipient as "to".
func (o Options) MarshalJSON() ([]byte, error) {
	if o.Recipient == "" {
		return plainjson.Marshal(plainOptions(o))
	}
	return plainjson.Marshal(struct {
		plainOptions
		To string `json:"to"`
	}{plainOptions(o), o.Recipient})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (o *Options) UnmarshalJSON(data []byte) error {
	var read struct {
		plainOptions
		To json.RawMessage `json:"to"`
	}
	if err := unmarshal(data, &read); err != nil {
		return err
	}
	if *o = Options(read.plainOptions); (node{raw: read.To}).kind() == jsonText {
		return unmarshal(read.To, &o.Recipient)
	}
	return unmarshal(read.To, &o.To)
}
