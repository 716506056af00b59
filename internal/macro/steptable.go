package macro

var (
	variableName   = valueSpec{need: required, about: "the variable to set", verbatim: true, check: checkName}
	conditionValue = valueSpec{need: required, about: "a condition"}
	loopCount      = valueSpec{need: optional, about: "loops out, 1 unless set", verbatim: true, check: checkCount(MaxBlockDepth, "loops")}
	fileName       = valueSpec{need: optional, about: "a name for the file"}
	mailSubject    = valueSpec{need: optional, about: "the subject"}
	mailVariable   = valueSpec{need: optional, about: "the variable", verbatim: true, check: checkName}
)

var stepTable = append([]stepSpec{
	{
		name: Navigate, verb: "Go to", summary: "Open a URL in the current tab.", traits: selfEvident | showsValue,
		value:   valueSpec{need: required, about: "the URL"},
		example: `{"type": "navigate", "value": "https://shop.example/orders/{{order}}"}`,
	},
	{name: Back, verb: "Go back", summary: "Go one page back in the tab's history.", traits: selfEvident, example: `{"type": "back"}`},
	{name: Forward, verb: "Go forward", summary: "Go one page forward in the tab's history.", traits: selfEvident, example: `{"type": "forward"}`},
	{name: Reload, verb: "Reload", summary: "Load the current page again.", traits: selfEvident, example: `{"type": "reload"}`},
	{
		name: Tab, verb: "Tab", summary: "Move to the tab that an earlier step opened, open a blank one, or close this one.", traits: showsValue,
		value:   valueSpec{need: optional, about: "`waitForNew` (the default), `new`, `close`, `closeOthers`, `current`, `opened` or `switch`", words: []string{"waitForNew", "new", "close", "closeOthers", "current", "opened", "switch"}},
		options: []string{"name", "which"},
		example: `{"type": "tab", "value": "waitForNew"}`,
	},
	{
		name: Frame, verb: "Switch frame", summary: "Run the next steps inside an iframe or, with no target, in the top page again.", target: optional,
		value:   valueSpec{need: optional, about: "`parent`, to leave just one frame", words: []string{"parent"}},
		example: `{"type": "frame", "target": {"locators": [{"kind": "css", "value": "iframe.editor"}]}}`,
	},
	{
		name: Click, verb: "Click", summary: "Click an element.", target: required, traits: selfEvident | sends,
		options: []string{"button", "modifiers", "offset", "holdMs"},
		example: `{"type": "click", "target": {"locators": [{"kind": "role", "value": "button:Save"}]}}`,
	},
	{
		name: DblClick, verb: "Double-click", summary: "Click an element twice in quick succession.", target: required, traits: selfEvident | sends,
		options: []string{"button", "modifiers", "offset", "holdMs"},
		example: `{"type": "dblclick", "target": {"locators": [{"kind": "text", "value": "Untitled"}]}}`,
	},
	{
		name: RightClick, verb: "Right-click", summary: "Click an element with the right button.", traits: selfEvident, target: required,
		example: `{"type": "rightclick", "target": {"locators": [{"kind": "text", "value": "report.pdf"}]}}`,
	},
	{
		name: Hover, verb: "Hover over", summary: "Move the pointer onto an element.", traits: selfEvident, target: required,
		options: []string{"modifiers", "offset"},
		example: `{"type": "hover", "target": {"locators": [{"kind": "text", "value": "Account"}]}}`,
	},
	{
		name: Drag, verb: "Drag", summary: "Drag an element onto another.", target: required, traits: selfEvident | sends,
		options: []string{"to"}, needs: "to",
		example: `{"type": "drag", "target": {"locators": [{"kind": "id", "value": "#card"}]}, "options": {"to": {"locators": [{"kind": "id", "value": "#done"}]}}}`,
	},
	{
		name: Type, verb: "Type into", summary: "Replace the text of a field.", target: required,
		value:   valueSpec{need: optional, about: "the text; an empty one clears the field"},
		options: []string{"pressEnter", "clear", "anyField", "atCaret", "by"},
		example: `{"type": "type", "target": {"locators": [{"kind": "label", "value": "Email"}]}, "value": "{{email}}"}`,
	},
	{
		name: Select, verb: "Choose in", summary: "Choose from a select element, or an ARIA combobox or listbox.", target: required, traits: sends,
		value:   valueSpec{need: required, about: "an option's text or value, or a list variable for several"},
		options: []string{"by", "mode"},
		example: `{"type": "select", "target": {"locators": [{"kind": "label", "value": "Country"}]}, "value": "{{country}}"}`,
	},
	{
		name: Check, verb: "Set", summary: "Turn a checkbox, radio button or switch on or off.", target: required, traits: selfEvident | sends,
		value:   valueSpec{need: optional, about: "`yes` (the default) or `no`; also true, on, 1, y, x and false, off, 0, n", check: checkBy(ParseYesNo)},
		example: `{"type": "check", "target": {"locators": [{"kind": "label", "value": "Newsletter"}]}, "value": "no"}`,
	},
	{
		name: Keypress, verb: "Press a key", summary: "Press a key in the target, or wherever the focus is.", target: optional, traits: sends,
		value:   valueSpec{need: required, about: "a key such as `Enter`, `ArrowDown` or `a`, after any of `Ctrl+`, `Alt+`, `Shift+` and `Meta+`", check: checkBy(ParseKey)},
		options: []string{"atCaret"},
		example: `{"type": "keypress", "value": "Shift+Tab"}`,
	},
	{
		name: Scroll, verb: "Scroll", summary: "Scroll the page or the target's box or, with no value, to the target.", target: optional, traits: showsValue,
		value:   valueSpec{need: optional, about: "`top`, `bottom` or a number of pixels to move down", check: checkScroll},
		example: `{"type": "scroll", "value": "bottom"}`,
	},
	{
		name: Upload, verb: "Upload to", summary: "Give a file to a file input, or to a button that opens a file chooser.", target: required, traits: sends,
		value:   valueSpec{need: required, about: "a path in a folder that `--files` allows, or a list variable for several"},
		example: `{"type": "upload", "target": {"locators": [{"kind": "label", "value": "Receipt"}]}, "value": "receipts/{{number}}.pdf"}`,
	},
	{
		name: Dialog, verb: "Answer the next dialog:", summary: "Answer the next alert, confirm, prompt or beforeunload. Put one for each dialog before the step that raises it.", traits: showsValue,
		value:   valueSpec{need: required, about: "`accept` or `dismiss`", words: []string{"accept", "dismiss"}},
		options: []string{"text", "expect"},
		example: `{"type": "dialog", "value": "accept"}`,
	},
	{
		name: Wait, verb: "Wait", summary: "Let time pass. Seldom needed, since steps wait for their elements.", traits: showsValue,
		value:   valueSpec{need: required, about: "milliseconds", check: checkCount(MaxWaitMs, "milliseconds")},
		example: `{"type": "wait", "value": "500"}`,
	},
	{
		name: WaitFor, verb: "Wait for", summary: "Wait for an element to show, or to go.", target: required, traits: selfEvident,
		value:   valueSpec{need: optional, about: "`visible` (the default) or `hidden`", words: []string{"visible", "hidden"}},
		example: `{"type": "waitFor", "target": {"locators": [{"kind": "css", "value": ".spinner"}]}, "value": "hidden"}`,
	},
	{
		name: Assert, verb: "Assert", summary: "Fail the row unless something comes true in time.", target: optional,
		value:   valueSpec{need: optional, about: "an assertion; `exists` by default"},
		options: []string{"attr", "soft", "live", "attributes", "properties"},
		example: `{"type": "assert", "value": "textContains:Order {{order}} shipped"}`,
	},
	{
		name: Pause, verb: "Pause", summary: "Hold the run until it is told to continue.", traits: selfEvident,
		value:   valueSpec{need: optional, about: "a message for the user"},
		example: `{"type": "pause", "value": "Sign in, then continue."}`,
	},
	{
		name: Prompt, verb: "Ask for", summary: "Hold the run until the user gives a value.", traits: showsValue | storesInValue,
		value: variableName, options: []string{"question"},
		example: `{"type": "prompt", "value": "code", "options": {"question": "Which code did you receive?"}}`,
	},
	{
		name: Extract, verb: "Read", summary: "Store an element's text, or one of its attributes.", target: required, traits: storesInValue,
		value: variableName, options: []string{"attr", "live"},
		example: `{"type": "extract", "target": {"locators": [{"kind": "css", "value": ".total"}]}, "value": "total"}`,
	},
	{
		name: ExtractList, verb: "Read every", summary: "Store a list with one entry for each match.", target: required, traits: storesInValue,
		value: variableName, options: []string{"attr"},
		example: `{"type": "extractList", "target": {"locators": [{"kind": "css", "value": "li.order"}]}, "value": "orders"}`,
	},
	{
		name: ExtractTable, verb: "Read the table", summary: "Store a table or ARIA grid as a list with one object a row, named by the headers. A merged cell fills all of its places.", target: required, traits: storesInValue,
		value:   variableName,
		example: `{"type": "extractTable", "target": {"locators": [{"kind": "css", "value": "table"}]}, "value": "rooms"}`,
	},
	{
		name: SetVar, verb: "Set the variable", summary: "Store a value.", traits: selfEvident,
		value:   valueSpec{need: optional, about: "what to store; a lone `{{x}}` keeps the type of x"},
		options: []string{"name", "json"}, needs: "name",
		example: `{"type": "setVar", "value": "{{add(page, 1)}}", "options": {"name": "page"}}`,
	},
	{
		name: Screenshot, verb: "Take a screenshot", summary: "Save a picture of the tab, and list it in the row's `files`.", value: fileName,
		example: `{"type": "screenshot", "value": "order-{{$row}}.png"}`,
	},
	{
		name: Clipboard, verb: "Copy to the clipboard", summary: "Put text on the clipboard.", traits: selfEvident,
		value:   valueSpec{need: required, about: "the text"},
		example: `{"type": "clipboard", "value": "{{total}}"}`,
	},
	{
		name: Download, verb: "Download", summary: "Click an element, wait for the whole file that it sends, and list that in the row's `files`.", target: required, traits: sends, value: fileName,
		example: `{"type": "download", "target": {"locators": [{"kind": "text", "value": "Export"}]}, "value": "orders.csv"}`,
	},
	{
		name: Webhook, verb: "Post to a webhook", summary: "POST one JSON object: the row's columns, the macro's variables and the stored ones.", traits: sends,
		value:   valueSpec{need: required, about: "an http or https URL", check: checkWebURL},
		example: `{"type": "webhook", "value": "https://hooks.example/orders"}`,
	},
	{
		name: Request, verb: "Request", summary: "Make an HTTP call with the page's cookies, and store `{status, headers, body}`.", traits: sends,
		value:   valueSpec{need: required, about: "the URL, whole or relative", check: checkRequestURL},
		options: []string{"method", "headers", "body", "status", "name"}, stores: "response",
		example: `{"type": "request", "value": "/api/leads", "options": {"method": "POST", "body": {"name": "{{name}}"}, "status": 201, "name": "lead"}}`,
	},
	{
		name: Mock, verb: "Mock", summary: "Answer the page's matching requests, until the row or test ends.", traits: showsValue,
		value:   valueSpec{need: required, about: "a URL or a path, where `*` stands for anything", check: checkMockPattern},
		options: []string{"method", "headers", "body", "status"},
		example: `{"type": "mock", "value": "/api/rates/*", "options": {"status": 503, "body": {"error": "closed"}}}`,
	},
	{
		name: Viewport, verb: "Set the viewport to", summary: "Resize the page, until the row or test ends.", traits: showsValue,
		value:   valueSpec{need: required, about: "`WIDTHxHEIGHT` in CSS pixels", check: checkBy(ParseSize)},
		options: []string{"device"},
		example: `{"type": "viewport", "value": "390x844"}`,
	},
	{
		name: RunJS, verb: "Run JavaScript", summary: "Run code in the page and store what it returns.", traits: sends,
		value:   valueSpec{need: required, about: "the body of an async function; not a template, it reads variables from `vars`", verbatim: true},
		options: []string{"name"}, stores: "result",
		example: `{"type": "runJs", "value": "return document.title + vars.suffix", "options": {"name": "title"}}`,
	},
	{
		name: AIDecide, verb: "Ask the model", summary: "Ask the configured model about the page or the target. The one-line answer goes into options.name, or a variable named as the question.", target: optional, traits: showsValue,
		value:   valueSpec{need: required, about: "the question"},
		options: []string{"name"},
		example: `{"type": "aiDecide", "value": "Is the invoice paid? Say yes or no.", "options": {"name": "paid"}}`,
	},
	{
		name: MailWait, verb: "Wait for mail", summary: "Wait for a new message that matches, 60 s by default, and load it.", traits: showsValue,
		value: mailSubject, options: mailOptions(),
		example: `{"type": "mailWait", "options": {"from": "shop.example", "to": "{{email}}"}}`,
	},
	{
		name: MailRead, verb: "Read mail", summary: "Load the newest message that matches.", traits: showsValue,
		value: mailSubject, options: mailOptions(),
		example: `{"type": "mailRead", "value": "Order {{order}}"}`,
	},
	{
		name: MailOTP, verb: "Take the code from mail", summary: "Store the one-time code of the loaded message or, given from, to or subject, of one that matches.", traits: storesInValue,
		value: mailVariable, options: mailOptions("name", "pattern"), stores: "otp",
		example: `{"type": "mailOtp", "value": "code"}`,
	},
	{
		name: MailLink, verb: "Take a link from mail", summary: "Store a link of a message, chosen as by mailOtp.", traits: storesInValue,
		value: mailVariable, options: mailOptions("name", "contains"), stores: "link",
		example: `{"type": "mailLink", "options": {"subject": "Welcome", "contains": "verify"}}`,
	},
	{
		name: MailText, verb: "Take the text of mail", summary: "Store the text of a message, chosen as by mailOtp.", traits: storesInValue,
		value: mailVariable, options: mailOptions("name"), stores: "mailText",
		example: `{"type": "mailText", "value": "body"}`,
	},
	{
		name: If, verb: "If", summary: "Run the steps up to `else` or `endIf` only when a condition holds.", target: optional, traits: showsValue | steers, value: conditionValue,
		example: `{"type": "if", "value": "{{amount}} > 100"}`,
	},
	{name: Else, verb: "Else", summary: "Begin the steps that run when the condition of `if` does not hold.", traits: selfEvident | steers, example: `{"type": "else"}`},
	{name: EndIf, verb: "End if", summary: "Close an `if`.", traits: selfEvident | steers, example: `{"type": "endIf"}`},
	{
		name: Loop, verb: "Repeat", summary: "Run the steps up to `endLoop` a number of times.", traits: selfEvident | showsValue | steers,
		value:   valueSpec{need: required, about: "how many times", check: checkCount(MaxLoopTurns, "turns")},
		example: `{"type": "loop", "value": "{{copies}}"}`,
	},
	{
		name: While, verb: "While", summary: "Run the steps up to `endLoop` for as long as a condition holds.", target: optional, traits: selfEvident | showsValue | steers, value: conditionValue,
		options: []string{"atLeastOnce", "maxTurns"},
		example: `{"type": "while", "target": {"locators": [{"kind": "text", "value": "Show more"}]}, "value": "exists"}`,
	},
	{
		name: ForEach, verb: "For each of", summary: "Run the steps up to `endLoop` once for each item of a list.", traits: showsValue | steers,
		value:   valueSpec{need: required, about: "the list variable, as `rooms` or `{{rooms}}`"},
		options: []string{"name"}, stores: "item",
		example: `{"type": "forEach", "value": "rooms", "options": {"name": "room"}}`,
	},
	{name: EndLoop, verb: "End loop", summary: "Close a `loop`, `while` or `forEach`.", traits: steers, example: `{"type": "endLoop"}`},
	{name: Break, verb: "Leave the loop", summary: "Leave the innermost loop.", traits: selfEvident | steers, value: loopCount, example: `{"type": "break"}`},
	{name: Continue, verb: "Next turn", summary: "Go on with the next turn of the innermost loop.", traits: selfEvident | steers, value: loopCount, example: `{"type": "continue"}`},
	{
		name: Call, verb: "Call", summary: "Run the steps of a saved macro. It sees its own `vars`, then the caller's variables, then `options.vars`, the later winning; the caller sees what it stores.", traits: showsValue | steers,
		value:   valueSpec{need: required, about: "the macro's name or id; not a template", verbatim: true, check: checkCallee},
		options: []string{"vars"},
		example: `{"type": "call", "value": "Sign in", "options": {"vars": {"user": "{{email}}"}}}`,
	},
	{
		name: Comment, verb: "Comment", summary: "A note for readers.", traits: selfEvident | steers,
		value:   valueSpec{need: optional, about: "any text; not a template", verbatim: true},
		example: `{"type": "comment", "value": "The form resets itself after saving."}`,
	},
}, importSteps...)
