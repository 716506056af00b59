package macro

import (
	"bytes"
	"encoding/json"
)

// This file holds the types in which one JSON field stands for either of two Go fields.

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

type plainSource DataSource

// MarshalJSON writes Renames as "columns".
func (d DataSource) MarshalJSON() ([]byte, error) {
	if len(d.Renames) == 0 {
		return marshal(plainSource(d))
	}
	return marshal(struct {
		plainSource
		Columns map[string]string `json:"columns"`
	}{plainSource(d), d.Renames})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (d *DataSource) UnmarshalJSON(data []byte) error {
	var read struct {
		plainSource
		Columns json.RawMessage `json:"columns"`
	}
	if err := unmarshal(data, &read); err != nil {
		return err
	}
	if *d = DataSource(read.plainSource); (node{raw: read.Columns}).kind() == jsonObject {
		return unmarshal(read.Columns, &d.Renames)
	}
	return unmarshal(read.Columns, &d.Columns)
}
