package rank

import (
	"slices"
	"strings"
	"testing"
)

// page reads one candidate a line, as "role | name | hints | context | value".
func page(lines string) (candidates []Candidate) {
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		parts := append(strings.Split(line, "|"), "", "", "")
		for i := range parts {
			parts[i] = strings.TrimSpace(parts[i])
		}
		candidates = append(candidates, Candidate{Role: parts[0], Name: parts[1], Hints: parts[2], Context: parts[3], Value: parts[4]})
	}
	return candidates
}

var signIn = page(`
	link     | Email us
	heading  | Sign in
	button   | Sign in with Google | button | Sign in
	textbox  | E-mail address | email user_email username | Sign in
	textbox  | Password | password current-password | Sign in
	button   | Show password | button | Sign in
	checkbox | Remember me | checkbox remember | Sign in
	link     | Forgot your password? | | Sign in
	button   | Sign in | submit | Sign in
	link     | Sign up | | Sign in
	link     | Login help`)

var contacts = page(`
	link      | Saved searches
	button    | Search | submit
	textbox   | | text q
	heading   | Contacts
	button    | New contact | | Contacts
	checkbox  | Select all | checkbox | Contacts
	button    | Edit | | Anabel Ruiz anabel@example.test Invoice 1043
	button    | Delete | | Anabel Ruiz anabel@example.test Invoice 1043
	link      | Ana Lima | | Ana Lima ana@example.test Invoice 1042
	checkbox  | Select | checkbox | Ana Lima ana@example.test Invoice 1042
	button    | Edit | | Ana Lima ana@example.test Invoice 1042
	button    | Delete | | Ana Lima ana@example.test Invoice 1042
	button    | Edit | | José Núñez jose@example.test Invoice 104
	button    | Delete | | José Núñez jose@example.test Invoice 104
	link      | Previous
	link      | 2
	link      | Next
	button    | Copy link
	clickable | | gearIcon settings-toggle
	button    | ×
	table     | Contacts`)

var checkout = page(`
	link       | Save 10% today
	textbox    | Company name | text organization | Shipping address
	textbox    | First name | text given-name | Shipping address
	textbox    | Last name | text family-name | Shipping address
	textbox    | City | text ship_city | Shipping address
	textbox    | ZIP code | text postal-code | Shipping address
	combobox   | Country | country | Shipping address | Norway
	textbox    | City | text bill_city | Billing address
	textbox    | Confirm email | email email2 | Contact
	textbox    | Email | email email | Contact
	checkbox   | Email me offers | checkbox | Contact
	textbox    | Mobile | tel | Contact
	textbox    | | date dob | Contact
	textbox    | Name on card | text cc-name | Payment
	textbox    | Name | text name | Gift note
	textbox    | | text item_code | Basket
	spinbutton | Qty | number | Basket
	radio      | Express delivery | radio | Delivery
	checkbox   | I agree to the terms and conditions | checkbox
	link       | terms and conditions
	button     | Save as draft | button
	button     | Save | button
	button     | Place order | submit
	button     | Cancel | button
	button     | Choose file | file receipt
	tab        | Reviews
	heading    | Reviews
	alert      | | | | Your card was declined`)

var abroad = page(`
	textbox | Straße | text
	textbox | Prénom | text
	button  | Отправить
	textbox | 电子邮件地址 | text
	button  | 保存更改
	button  | 取消`)

func TestTheRightElementComesFirst(t *testing.T) {
	for _, c := range []struct {
		page        []Candidate
		description string
		// want is the element's name, or for a look-alike or a nameless one, part of its context or hints.
		role, want string
	}{
		{signIn, "email field", "textbox", "E-mail address"},
		{signIn, "email", "textbox", "E-mail address"},
		{signIn, "username", "textbox", "E-mail address"},
		{signIn, "password", "textbox", "Password"},
		{signIn, "pasword input", "textbox", "Password"},
		{signIn, "login", "button", "Sign in"},
		{signIn, "Log In button", "button", "Sign in"},
		{signIn, "submit button", "button", "Sign in"},
		{signIn, "google login", "button", "Sign in with Google"},
		{signIn, "forgot password link", "link", "Forgot your password?"},
		{signIn, "register", "link", "Sign up"},
		{signIn, "sign up button", "link", "Sign up"},
		{signIn, "the checkbox", "checkbox", "Remember me"},
		{signIn, "sign in heading", "heading", "Sign in"},
		{contacts, "search box", "textbox", "text q"},
		{contacts, "search bar", "textbox", "text q"},
		{contacts, "search button", "button", "Search"},
		{contacts, "Edit button for Ana", "button", "Edit/Ana Lima"},
		{contacts, "edit Anabel", "button", "Edit/Anabel"},
		{contacts, "Ana's delete button", "button", "Delete/Ana Lima"},
		{contacts, "remove jose nunez", "button", "Delete/José"},
		{contacts, "delete invoice 104", "button", "Delete/José"},
		{contacts, "the Edit button in the row of invoice 1042", "button", "Edit/Ana Lima"},
		{contacts, "checkbox for Ana", "checkbox", "Select/Ana Lima"},
		{contacts, "select all", "checkbox", "Select all"},
		{contacts, "Ana Lima", "link", "Ana Lima"},
		{contacts, "add a contact", "button", "New contact"},
		{contacts, "next page", "link", "Next"},
		{contacts, "page 2", "link", "2"},
		{contacts, "copy link", "button", "Copy link"},
		{contacts, "settings icon", "clickable", "gearIcon"},
		{contacts, "close button", "button", "×"},
		{contacts, "contacts table", "table", "Contacts"},
		{checkout, "Save button", "button", "Save"},
		{checkout, "save", "button", "Save"},
		{checkout, "save draft", "button", "Save as draft"},
		{checkout, "submit button", "button", "Place order"},
		{checkout, "email field", "textbox", "Email"},
		{checkout, "email confirmation", "textbox", "Confirm email"},
		{checkout, "name field", "textbox", "Name"},
		{checkout, "first name", "textbox", "First name"},
		{checkout, "surname", "textbox", "Last name"},
		{checkout, "billing city", "textbox", "City/Billing"},
		{checkout, "postcode", "textbox", "ZIP code"},
		{checkout, "phone number", "textbox", "Mobile"},
		{checkout, "date of birth", "textbox", "date dob"},
		{checkout, "quantity", "spinbutton", "Qty"},
		{checkout, "country dropdown", "combobox", "Country"},
		{checkout, "terms checkbox", "checkbox", "I agree to the terms and conditions"},
		{checkout, "terms link", "link", "terms and conditions"},
		{checkout, "express radio button", "radio", "Express delivery"},
		{checkout, "file upload field", "button", "Choose file"},
		{checkout, "reviews tab", "tab", "Reviews"},
		{checkout, "error message", "alert", ""},
		{checkout, "item field", "textbox", "item_code"},
		{abroad, "strasse", "textbox", "Straße"},
		{abroad, "prenom field", "textbox", "Prénom"},
		{abroad, "отправить", "button", "Отправить"},
		{abroad, "邮件", "textbox", "电子邮件地址"},
		{abroad, "保存 button", "button", "保存更改"},
	} {
		// A tie goes to the earlier element, so the right one must win from either end.
		backwards := slices.Clone(c.page)
		slices.Reverse(backwards)
		for _, candidates := range [][]Candidate{c.page, backwards} {
			fits := Best(c.description, candidates, 1)
			if len(fits) == 0 {
				t.Errorf("%q finds nothing, want the %s %q", c.description, c.role, c.want)
				break
			}
			got := candidates[fits[0].Index]
			name, context, _ := strings.Cut(c.want, "/")
			if got.Role != c.role || !strings.Contains(got.Context, context) || (got.Name != name && (got.Name != "" || !strings.Contains(got.Hints, name))) {
				t.Errorf("%q finds %+v, want the %s %q", c.description, got, c.role, c.want)
				break
			}
		}
	}
}

func TestWhatIsNotThereFindsNothing(t *testing.T) {
	for _, description := range []string{"coupon code", "coupon field", "slider", "9999", "", " ?! "} {
		if fits := Best(description, contacts, 5); len(fits) > 0 {
			t.Errorf("%q finds %+v", description, contacts[fits[0].Index])
		}
	}
}

func TestFitsAreBoundedAndInOrder(t *testing.T) {
	fits := Best("edit button", contacts, 2)
	if len(fits) != 2 || fits[0].Index != 6 || fits[1].Index != 10 {
		t.Errorf("got %+v, want the first two Edit buttons in the page's order", fits)
	}
	previous := 1.0
	for _, fit := range Best("email", checkout, 100) {
		if fit.Score <= 0 || fit.Score > previous {
			t.Errorf("the score %v follows %v", fit.Score, previous)
		}
		previous = fit.Score
	}
}
