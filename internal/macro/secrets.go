package macro

import (
	"maps"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/lazy"
)

// The step language knows secrets only by name. Their values are fetched by whoever types them, so that no variable,
// condition or message can hold one.

const secretPrefix = "secret."

// Piece is a part of a text to type: plain Text, or else the secret of that name, or with Code its one-time code.
type Piece struct {
	Text   string
	Secret string
	Code   bool
}

// Sealed is a text with a secret in it. It can be typed, and handed to a called macro.
type Sealed []Piece

// String gives the template that it would be filled from.
func (s Sealed) String() string {
	return strings.Join(each(s, func(p Piece) string {
		switch {
		case p.Secret == "":
			return Escape(p.Text)
		case p.Code:
			return "{{totp(" + secretPrefix + p.Secret + ")}}"
		default:
			return "{{" + secretPrefix + p.Secret + "}}"
		}
	}), "")
}

// MarshalText makes it that template in JSON too.
func (s Sealed) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

var secretNameForm = lazy.Regexp(`^[A-Za-z0-9_][A-Za-z0-9_-]*$`)

// CheckSecretName judges the name of a secret.
func CheckSecretName(name string) error {
	if len(name) > 64 || !secretNameForm().MatchString(name) {
		return invalid("%s cannot be the name of a secret; use up to 64 letters from A to Z, digits, _ and -", quote(name))
	}
	return nil
}

func misuse(secret string) error {
	return fault.New(fault.Forbidden, "%s can only be typed: a secret may stand in the value of a type step, in the headers or body of a request, or in the options.vars of a call that uses it so", secret)
}

// RefuseSealed is an error for a value that holds a secret.
func RefuseSealed(value any) error {
	if sealed, ok := value.(Sealed); ok {
		return misuse(cut(sealed.String()))
	}
	return nil
}

// SealedValue is Value for the places where a secret may stand. It gives a Sealed if there is one in the text.
func (s Scope) SealedValue(template string) (any, error) {
	t, err := parseTemplate(template)
	if err != nil {
		return nil, err
	}
	var pieces Sealed
	size, hasSecret := 0, false
	for _, p := range t {
		var value any = p.text
		if p.expr != nil {
			if value, err = s.eval(p.expr); err != nil || len(t) == 1 {
				return value, err
			}
		}
		more, isSealed := value.(Sealed)
		if !isSealed {
			more = Sealed{{Text: Text(value)}}
		}
		for _, piece := range more {
			size += len(piece.Text) + len(piece.Secret) + 1
		}
		if err := checkFilled(size); err != nil {
			return nil, err
		}
		pieces, hasSecret = append(pieces, more...), hasSecret || isSealed
	}
	if hasSecret {
		return pieces, nil
	}
	return pieces.Plain(), nil
}

// Unsealed gives the variables that hold no secret.
func (v Vars) Unsealed() Vars {
	open := Vars{}
	for name, value := range v {
		if RefuseSealed(value) == nil {
			open[name] = value
		}
	}
	return open
}

const totpForm = "totp takes a secret, as in {{totp(secret.NAME)}}"

func totp(args []any) (any, error) {
	sealed, _ := args[0].(Sealed)
	if len(sealed) != 1 || sealed[0].Code {
		return nil, invalid(totpForm)
	}
	return Sealed{{Secret: sealed[0].Secret, Code: true}}, nil
}

func (e *expression) secretName() (string, bool) {
	return strings.CutPrefix(e.source, secretPrefix)
}

func (v Vars) shadowSecrets() bool {
	_, isObject := asObject(v["secret"])
	return isObject
}

// shadowsSecrets reports whether secret.x may be a field of one of the macro's own variables.
func (m *Macro) shadowsSecrets() bool {
	return m.Vars.shadowSecrets() || slices.ContainsFunc(slices.Concat(m.Steps, m.Confirm, m.SignIn), func(s Step) bool {
		return s.Stores() == "secret" && (s.Type == ForEach || s.Type == RunJS || s.Type == Compute || s.Type == SetVar)
	})
}

// leaves lists the names in some templates, each with the function that it is an argument of, if any.
func leaves(visit func(e, parent *expression), templates ...string) {
	var walk func(e, parent *expression)
	walk = func(e, parent *expression) {
		if e == nil {
			return
		}
		if e.function == nil {
			visit(e, parent)
		}
		for _, arg := range e.args {
			walk(arg, e)
		}
	}
	for _, source := range templates {
		// Validation has reported a template that does not parse.
		t, _ := parseTemplate(source)
		for _, p := range t {
			walk(p.expr, nil)
		}
	}
}

func refuseSecrets(templates ...string) (err error) {
	leaves(func(e, _ *expression) {
		if _, isSecret := e.secretName(); isSecret && err == nil {
			err = misuse("{{" + cut(e.source) + "}}")
		}
	}, templates...)
	return err
}

var secretMention = lazy.Regexp(`\{\{\s*(?:totp\(\s*)?secret\.[\w-]+\s*\)?\s*\}\}`)

// LoneSecret gives the secret of a text that is {{secret.NAME}} or {{totp(secret.NAME)}} and nothing else; otherwise nil.
func LoneSecret(text string) Sealed {
	if secretMention().FindString(text) != text {
		return nil
	}
	value, _ := Scope{}.SealedValue(text)
	sealed, _ := value.(Sealed)
	return sealed
}

// refuseSecretVars catches a secret among values that are never filled, where it would be typed as its own name.
func refuseSecretVars(vars Vars) error {
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		if mention := secretMention().FindString(Text(vars[name])); mention != "" {
			return at("vars, "+quote(name), misuse(mention))
		}
	}
	return nil
}

// checkSecrets refuses a secret anywhere but where it is typed or handed on, as it is or through totp.
func (s Step) checkSecrets(hasSealedVars bool) error {
	if err := refuseSecrets(s.openTemplates()...); err != nil {
		return err
	}
	if mention := secretMention().FindString(s.Script()); mention != "" {
		return misuse(mention)
	}
	nested := maps.Clone(s.Options.Vars)
	maps.DeleteFunc(nested, func(_ string, value any) bool { _, isText := value.(string); return isText })
	err := refuseSecretVars(nested)
	for _, source := range s.templates() {
		t, _ := parseTemplate(source)
		for _, p := range t {
			if err == nil && p.expr != nil {
				err = p.expr.checkSecrets(true, hasSealedVars)
			}
		}
	}
	return err
}

func (e *expression) checkSecrets(isOutermost, hasSealedVars bool) error {
	inner := e
	if e.function == functions["totp"] {
		inner = e.args[0]
	}
	name, isSecret := inner.secretName()
	switch {
	case isSecret && !isOutermost:
		return fault.New(fault.Forbidden, "%s cannot be given to a function; a secret is typed as it is, or through totp", cut(e.source))
	case isSecret:
		return CheckSecretName(name)
	case inner != e && (!hasSealedVars || !isOutermost || inner.function != nil || inner.constant != nil):
		return invalid(totpForm)
	}
	for _, arg := range e.args {
		if err := arg.checkSecrets(false, hasSealedVars); err != nil {
			return err
		}
	}
	return nil
}

// Secrets lists the secrets that the macro's own steps, confirm and signIn name: once for each way in which one is used.
func (m *Macro) Secrets() []Piece {
	if m.shadowsSecrets() {
		return nil
	}
	var used []Piece
	seen := map[Piece]bool{}
	for _, step := range slices.Concat(m.Steps, m.Confirm, m.SignIn) {
		leaves(func(e, parent *expression) {
			name, isSecret := e.secretName()
			if piece := (Piece{Secret: name, Code: parent != nil}); isSecret && !seen[piece] {
				used, seen[piece] = append(used, piece), true
			}
		}, step.templates()...)
	}
	return used
}

var scriptVariable = lazy.Regexp(`\bvars(?:\.([\pL\pN_$]+)|\[["']([^"']+)["']\])`)

// followSecrets notes the variables that step i does more with than type, and refuses a call that hands a secret to one.
func (f *flow) followSecrets(i int) (err error) {
	step := f.steps[i]
	show := func(name, place string) {
		if !f.stores[name] && f.shown[name] == "" {
			f.shown[name] = place
		}
	}
	leaves(func(e, _ *expression) { show(e.source, f.place(i)) }, step.openTemplates()...)
	leaves(func(e, parent *expression) {
		if parent != nil {
			show(e.source, f.place(i))
		}
	}, step.templates()...)
	for _, match := range scriptVariable().FindAllStringSubmatch(step.Script(), -1) {
		show(match[1]+match[2], f.place(i))
	}
	callee := f.callees[i]
	if callee == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(callee.shown)) {
		place := f.place(i) + ": " + callee.shown[name]
		given, isGiven := step.Options.Vars[name]
		if !isGiven {
			show(name, place)
		}
		template, _ := given.(string)
		leaves(func(e, _ *expression) {
			if _, isSecret := e.secretName(); isSecret && f.hasSecrets && err == nil {
				err = at(place, misuse(quote(name)+" holds "+cut(e.source)+", which"))
			}
			show(e.source, place)
		}, template)
	}
	return err
}
