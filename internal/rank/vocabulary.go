package rank

import "strings"

var fillers = set("a an the to of for in on at with that this my and its s named called labelled labeled element")

// readOnly holds the roles of what is read and not used.
var readOnly = set("heading alert status table grid dialog generic paragraph cell none")

var fields = []string{"textbox", "searchbox", "combobox", "spinbutton", "listbox", "slider"}

// kinds maps what people call a kind of element to its roles.
var kinds = map[string][]string{
	"field": fields, "input": fields, "textbox": fields, "textarea": {"textbox"},
	"box": append([]string{"checkbox"}, fields...), "bar": {"searchbox", "textbox", "combobox"},
	"button": {"button", "clickable", "menuitem"}, "btn": {"button"}, "icon": {"button", "link", "clickable"},
	"link": {"link"}, "tab": {"tab"}, "option": {"option", "radio"}, "item": {"menuitem", "option", "treeitem"},
	"checkbox": {"checkbox", "switch", "menuitemcheckbox"}, "toggle": {"switch", "checkbox"}, "switch": {"switch"},
	"radio": {"radio", "menuitemradio"}, "slider": {"slider"},
	"dropdown": {"combobox", "listbox"}, "select": {"combobox", "listbox"}, "combobox": {"combobox"},
	"list": {"combobox", "listbox"}, "picker": fields,
	"heading": {"heading"}, "table": {"table", "grid"}, "grid": {"table", "grid"}, "dialog": {"dialog"},
	"alert": {"alert", "status"},
}

// phrases joins what is written both as one word and as two.
var phrases = strings.NewReplacer(
	" e mail ", " email ", " log in ", " login ", " sign in ", " signin ", " log on ", " logon ", " log out ", " logout ",
	" sign out ", " signout ", " sign up ", " signup ", " user name ", " username ", " check box ", " checkbox ",
	" drop down ", " dropdown ", " text box ", " textbox ", " text area ", " textarea ", " text field ", " field ",
	" post code ", " postcode ", " postal code ", " postcode ", " zip code ", " zip ", " last name ", " lastname ",
	" first name ", " firstname ", " family name ", " surname ", " given name ", " firstname ", " radio button ", " radio ",
)

// meanings maps a word to the first of the words that mean the same on a form.
var meanings = func() map[string]string {
	byWord := map[string]string{}
	for _, group := range []string{
		"login signin logon", "logout signout", "signup register join", "email mail", "phone tel telephone mobile",
		"password passphrase pwd passwd", "username user", "postcode zip postal", "lastname surname", "firstname forename",
		"submit save send", "search find query q", "delete remove trash", "close dismiss", "next continue",
		"back previous", "add new create", "edit change modify", "company organization organisation", "cart basket",
		"upload attach file", "download export", "settings preferences", "quantity qty amount",
	} {
		for word := range strings.FieldsSeq(group) {
			byWord[word], _, _ = strings.Cut(group, " ")
		}
	}
	return byWord
}()

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}
