package macro

import (
	"bytes"
	"encoding/json"
)

// In JSON, options.to stands for either of two fields of Options.

// marshal leaves it to the caller's encoder whether HTML is escaped.
func marshal(v any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return out.Bytes(), err
}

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
		return marshal(plainOptions(o))
	}
	return marshal(struct {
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
