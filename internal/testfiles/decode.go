package testfiles

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/plainjson"
	"rote/internal/suite"
)

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...)
}

func decodeItem(kind Kind, data []byte) (item *Item, err error) {
	item = &Item{}
	switch kind {
	case TestKind:
		var file testFile[json.RawMessage]
		if err := decode(data, &file, "title", "steps"); err != nil {
			return nil, err
		}
		item.Test = &Test{suite.Test{Title: file.Title, Description: file.Description, Tags: file.Tags, Priority: file.Priority}, file.Preconditions, file.Cleanups}
		item.Test.Steps, err = suite.ParseSteps(file.Steps)
	case ActionKind:
		var file actionFile[json.RawMessage]
		if err := decode(data, &file, "name", "commands"); err != nil {
			return nil, err
		}
		item.Action = &suite.Action{Name: file.Name, SavesLogin: file.SavesLogin}
		item.Action.Commands, err = suite.ParseCommands(file.Commands)
	default:
		item.Environment, err = decodeEnvironment(data)
	}
	return item, err
}

func decodeEnvironment(data []byte) (*suite.Environment, error) {
	var file environmentFile
	if err := decode(data, &file, "name", "baseUrl"); err != nil {
		return nil, err
	}
	if err := CheckBaseURL(file.BaseURL); err != nil {
		return nil, invalid("baseUrl %v", err)
	}
	e := &suite.Environment{Name: file.Name, BaseURL: file.BaseURL, Origins: file.Origins}
	for _, key := range slices.Sorted(maps.Keys(file.Variables)) {
		e.Variables = append(e.Variables, suite.Variable{Key: key, Value: file.Variables[key]})
	}
	for _, key := range slices.Compact(slices.Sorted(slices.Values(file.Secrets))) {
		if _, hasValue := file.Variables[key]; hasValue {
			return nil, invalid("%q is both in variables and in secrets; a secret's value does not belong in a file", key)
		}
		e.Variables = append(e.Variables, suite.Variable{Key: key, Secret: true})
	}
	return e, nil
}

// CheckBaseURL does not repeat the address, which may hold a password.
func CheckBaseURL(address string) error {
	if u, err := url.Parse(address); err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https") || u.User != nil {
		return invalid("must be an address like https://staging.shop.example, with no user or password")
	}
	return nil
}

var expectations = map[reflect.Kind]string{
	reflect.String: "text", reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Slice: "a list of texts", reflect.Map: "an object whose values are texts",
}

// decode reads a file into a struct. It refuses a field that is unknown or comes twice, which would be lost.
func decode(data []byte, into any, required ...string) error {
	text, err := plainjson.Read(data)
	if err != nil {
		return err
	}
	fields, value := map[string]reflect.Value{}, reflect.ValueOf(into).Elem()
	for i := range value.NumField() {
		name, _, _ := strings.Cut(value.Type().Field(i).Tag.Get("json"), ",")
		fields[name] = value.Field(i)
	}
	decoder, seen := json.NewDecoder(bytes.NewReader(text)), map[string]bool{}
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return invalid("it must hold one JSON object, with %s", strings.Join(required, " and "))
	}
	for decoder.More() {
		token, _ := decoder.Token()
		name, _ := token.(string)
		line, _ := plainjson.Position(text, int(decoder.InputOffset()))
		field, isKnown := fields[name]
		switch {
		case !isKnown:
			return invalid("line %d: there is no field %.60q%s", line, name, macro.DidYouMean(name, slices.Sorted(maps.Keys(fields))))
		case seen[name]:
			return invalid("line %d: %s is given twice", line, name)
		case decoder.Decode(field.Addr().Interface()) != nil:
			return invalid("line %d: %s must be %s", line, name, expectations[field.Kind()])
		}
		seen[name] = true
	}
	for _, name := range required {
		if field := fields[name]; field.IsZero() || strings.TrimSpace(field.String()) == "" {
			return invalid("%s is missing", name)
		}
	}
	return nil
}
