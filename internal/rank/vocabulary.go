package rank

import "strings"

var fillers = set("a an the this my and its s element")

// prepositions end the head of a description.
var prepositions = set("to of for in on at with that named called labelled labeled")

// pressed holds the roles that look alike to someone who describes them.
var pressed = set("button link clickable menuitem tab")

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
	"alert": {"alert", "status"}, "error": {"alert"},
}

// purposes are the types by which an input or a button declares what it is for, whatever its label says.
var purposes = set("submit reset email password search tel url file date time color")

// glyphs gives the word for a name that is a single sign.
var glyphs = map[string]string{
	"×": "close", "✕": "close", "✖": "close", "+": "add", "☰": "menu", "⋮": "more", "⋯": "more", "…": "more",
	"›": "next", "»": "next", "→": "next", "‹": "previous", "«": "previous", "←": "previous",
	"🔍": "search", "⚙": "settings", "✎": "edit", "🗑": "delete",
}

// phrases joins two words that are also written, or meant, as one.
var phrases = map[string]string{
	"e mail": "email", "email address": "email", "phone number": "phone", "log in": "login", "sign in": "signin", "log on": "logon",
	"log out": "logout", "sign out": "signout", "sign up": "signup", "user name": "username", "check box": "checkbox",
	"drop down": "dropdown", "text box": "textbox", "text area": "textarea", "text field": "field", "radio button": "radio",
	"post code": "postcode", "postal code": "postcode", "zip code": "zip", "last name": "lastname", "first name": "firstname",
	"family name": "surname", "given name": "firstname", "error message": "error", "status message": "alert",
}

// synonyms groups the words that name the same thing.
var synonyms = grouped(
	"login signin logon", "logout signout", "signup register", "phone tel telephone", "password passphrase pwd passwd",
	"postcode zip", "lastname surname", "firstname forename", "organization organisation", "cart basket", "quantity qty",
)

// meanings groups the words that often do, on a form.
var meanings = grouped(
	"signup register join", "email mail", "phone tel telephone mobile", "username user", "postcode zip postal",
	"submit save send", "search find query q", "delete remove trash", "close dismiss", "next continue",
	"back previous", "add new create", "edit change modify", "company organization organisation",
	"upload attach file", "download export", "settings preferences", "quantity qty amount",
)

// grouped maps each word to its group.
func grouped(groups ...string) map[string]string {
	byWord := map[string]string{}
	for _, group := range groups {
		for word := range strings.FieldsSeq(group) {
			byWord[word] = group
		}
	}
	return byWord
}

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}
