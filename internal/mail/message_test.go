package mail_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/mail"
	"rote/internal/mail/mailtest"
)

const (
	none    = string(fault.NotFound)
	several = string(fault.Conflict)
)

// parse takes a whole message, or a body of HTML or of plain text.
func parse(t *testing.T, source string) *mail.Message {
	t.Helper()
	if strings.HasPrefix(source, "<") {
		source = mailtest.HTML("a@shop.test", "b@example.test", "Hello", source)
	} else if !strings.HasPrefix(source, "Subject:") {
		source = mailtest.Text("a@shop.test", "b@example.test", "Hello", source)
	}
	message, err := mail.Parse([]byte(strings.ReplaceAll(source, "\n", "\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	return message
}

func value(got string, err error) string {
	if err != nil {
		return string(fault.From(err).Code)
	}
	return got
}

func multipart(kind string, parts ...string) string {
	return fmt.Sprintf("Content-Type: multipart/%s; boundary=%[1]s\n\n--%[1]s\n%s\n--%[1]s--\n", kind, strings.Join(parts, "\n--"+kind+"\n"))
}

func both(plain, html string) string {
	return multipart("alternative", "Content-Type: text/plain\n\n"+plain, "Content-Type: text/html\n\n"+html)
}

func TestText(t *testing.T) {
	encoded := func(kind, text string) string {
		return "Subject: x\nContent-Type: " + kind + "\nContent-Transfer-Encoding: base64\n\n" + base64.StdEncoding.EncodeToString([]byte(text))
	}
	for source, want := range map[string]string{
		"Subject: x\nContent-Type: text/plain; charset=windows-1252\nContent-Transfer-Encoding: quoted-printable\n\nGr=FC=\n=DFe =80": "Grüße €",
		encoded("text/plain; charset=koi8-r", "\xeb\xcf\xc4"):                                                                         "Код",
		encoded("text/html; charset=Shift_JIS", "<p>\x83\x52\x81\x5b\x83\x68"):                                                        "コード",
		"Subject: x\nContent-Type: text/plain; format=flowed; delsp=yes\n\nun \nbroken\nline":                                         "unbroken\nline",
		"Subject: x\n" + both("Use a better mail program", "<p>Hello"):                                                                "Hello",
		"Subject: x\n" + both("Hello", "<img src=x>"):                                                                                 "Hello",
		"Subject: x\n" + multipart("mixed", both("a", "<b>own</b> words"), "Content-Type: text/html\nContent-Disposition: attachment\n\nattached",
			"Content-Type: text/html; name=a.html\n\nnamed", "Content-Type: message/rfc822\n\nSubject: y\n\nforwarded"): "own words",
		`<title>t</title><style>p{}</style><div style="DISPLAY: none !important">a</div><span class="preheader">b</span><p hidden>c</p>
		<div style="max-height:0px;overflow:hidden">d</div><!-- e --><div style="font-size:0;opacity:0.9;line-height:0;overflow:hidden"><h1>Tom &amp;
		Ann</h1></div><table><tr><td>a<td>b<tr><td>c<br>d</table><pre>x` + "\ny</pre>": "Tom & Ann\n\na b\nc\nd\n\nx\ny",
	} {
		if got := parse(t, source).Text; got != want {
			t.Errorf("%q\ngave %q, want %q", source, got, want)
		}
	}
}

func TestMessageLimits(t *testing.T) {
	nested := "\ntext"
	for i := range 300 {
		nested = multipart(fmt.Sprintf("x%dx", i), nested)
	}
	for source, words := range map[string]string{
		nested:                           "200 MIME parts",
		note(strings.Repeat("x", 3<<20)): "2 MiB",
		mailtest.HTML("a", "b", "c", strings.Repeat("<div>", 9000)): "512",
	} {
		has(t, outcome(mail.Parse([]byte(source))), "LIMIT_EXCEEDED", words)
	}
	has(t, value(parse(t, strings.Repeat("123456, ", 2001)).Code("")), "LIMIT_EXCEEDED")
}

func TestCode(t *testing.T) {
	const footer = "\n\nOrder 7788990 of 2026-03-01, total $1499.00. Call +1 555 123 4567 or (030) 1234-5678.\n" +
		"https://shop.test/code/556677?code=998877\nShop Inc, 1600 Main St, Springfield\n94107\n© 2026"
	for want, sources := range map[string][]string{
		"482913": {
			"Your verification code is 482913.", "code:482913", "Your code: 482 913", "Your code is 482-913", "OTP - 482913", "Your code is *482913*",
			"G-482913 is your Google verification code.", "Use 482913 as your security code", "Enter 482913 to sign in.",
			"Your code for order 55512 is 482913. It lasts 1440 minutes.", "Use this code to verify your phone number: 482913",
			"Here is the code that you asked for to sign in to\nyour account:\n\n    482913\n\nThanks",
			"Enter the code below. It lasts for 10 minutes.\n\n482913", "482913\n\nThis code expires soon.",
			"Your one-time password for ann2024@example.test is 482913", "Your code is 482913. Again, your code is 482 913.",
			"Your code is 482913. Promo code: 771122. Use code SAVE20 at checkout. Zip code: 10115", "Your code is 482913 10 minutes remain",
			"Please enter 482913 in the code field.", "Verify your account\n\n482913\n\nThis code expires in 5 minutes.",
			"Use this code to sign in, and to open your account:\n\n482913",
			"Ihr Bestätigungscode lautet 482913. Kundennummer: 5566778", "Votre code de vérification est : 482\u202f913. Code postal : 75008",
			"Tu código de verificación es 482913", "Seu código é 482913", "Il tuo codice di verifica è 482913", "Je verificatiecode is 482913",
			"Twój kod weryfikacyjny: 482913", "Din verifieringskod är 482913", "Doğrulama kodunuz: 482913", "Ваш код подтверждения: 482913",
			"認証コードは４８２９１３です。", "您的验证码是482913，5分钟内有效。", "인증번호는 [482913] 입니다.",
			"Subject: 482913 is your code\n\nWelcome", "Subject: x\n" + both("Your code is 482913", "<p>Your code is <img src=x>"),
			`<div style="display:none">Your code is 111111</div><style>.code{color:#222222}</style><p>Your code</p><h1>482&zwnj;<b>913</b></h1>`,
			"<p>Your code:</p><table><tr><td>4<td>8<td>2<td>9<td>1<td>3</table>", "<p>Your code:<p>4<p>8<p>2<p>9<p>1<p>3</p>",
			"<table><tr><td>Order<td>771122<tr><td>Code<td>482913<tr><td>Customer number<tr><td>665544</table>",
		},
		"A1B2C3":  {"Your code is A1B2C3", "Your Office365 code for 2FA:\n\nA1B2C3"},
		"x7k2p9":  {"Login code: x7k2p9"},
		"K7Q-2ZP": {"Your confirmation code is K7Q-2ZP."},
		"0042":    {"Your PIN is 0042"},
		"2024":    {"Your code is 2024"},
		none: {
			"Thanks for your order 482913.", "Your order number is 482913", "Your code was sent to the card ending in 4821.", "Postcode: 48291",
			"Your code expires in 2026", "The code of 2025", "Your code costs: 1500 EUR", "The price of this code is $1500", "Error code: 482913",
			"For a new code call 482 913", "For a code, phone: 555 123 4567", "Your code is at https://shop.test/482913", "Your code: 12.03.2026",
			"We sent the code for order 482913", "Your code follows.\nOrder number:\n482913", "Your code for ticket #482913", "Ihr Gutscheincode: AB12CD",
			"Your discount code\n\n482913", "Your code is on its way, your order is 482913", "Your code is 4829131234567", "Your code is BELOW",
			"Ticket 482913 is about your code", "Your code was requested at: 1430", "Your code: 482913.50", "Your code is a1b2c3-d4e5f6",
			"Your code will arrive shortly.\n\nAcme Pte\nSingapore\n018956", "Your access token 48291375 was revoked", "Your code request: 482913",
		},
		several: {
			"Your code is 482913. Your backup code is 771122.", "Your codes:\n482913\n771122", "Subject: Code 771122\n\nYour code is 482913",
			"Your code is 482913 or 771122",
		},
	} {
		for _, source := range sources {
			for _, source := range []string{source, source + footer} {
				got, err := parse(t, source).Code("")
				if value(got, err) != want || err != nil && strings.Contains(err.Error(), "482913") {
					t.Errorf("%q\ngave %q, %v; want %s", source, got, err, want)
				}
			}
		}
	}
}

func TestCodeByPattern(t *testing.T) {
	message := parse(t, "Your code is 482913. Your backup code is 771122. Say QWE-RTY.")
	for pattern, want := range map[string]string{
		`backup code is (\d+)`: "771122", `[A-Z]{3}-[A-Z]{3}`: "QWE-RTY", `\d{6}`: several, `\d{7}`: none, `z*`: none, `(`: "INVALID_ARGUMENT",
	} {
		if got := value(message.Code(pattern)); got != want {
			t.Errorf("%s gave %s, want %s", pattern, got, want)
		}
	}
}

func TestLink(t *testing.T) {
	const page = `<a href="https://s.test/v?a=1&amp;t=SECRET&copy=2">Confirm <b>your</b>&nbsp;address</a>
		<a href="https://s.test/v?a=1&amp;t=SECRET&copy=2">https://s.test/v?shown</a> <a href="https://s.test/stop"><img alt="Unsubscribe"></a>
		<a href="javascript:confirm()">Confirm</a> <a href="mailto:a@s.test">Write</a> <a href="/here">Relative</a>
		<a style="display:none" href="https://s.test/trap">Confirm</a> <a href="https://t.test/?u=x%2Freset%2F1">Go</a> Help: https://s.test/faq.`
	const plain = "Activate your account:\n\n<https://s.test/a?x=1&amp;y=2>\n\nRead more (https://s.test/wiki/A_(b)). Bye"
	tracked := "Subject: x\n" + both("Confirm: https://t.test/1\nhttps://s.test/only", `<a href="https://t.test/2">Confirm</a>`)
	for _, c := range [][3]string{
		{page, "CONFIRM your address", "https://s.test/v?a=1&t=SECRET&copy=2"}, {page, "confirm", "https://s.test/v?a=1&t=SECRET&copy=2"},
		{page, "/v?", "https://s.test/v?a=1&t=SECRET&copy=2"}, {page, "unsubscribe", "https://s.test/stop"}, {page, "help", "https://s.test/faq"},
		{page, "/reset/", "https://t.test/?u=x%2Freset%2F1"}, {page, "write", none}, {page, "relative", none}, {page, "s.test", several}, {page, "", several},
		{plain, "activate", "https://s.test/a?x=1&y=2"}, {plain, "wiki", "https://s.test/wiki/A_(b)"}, {"Go to http://s.test/1!", "", "http://s.test/1"},
		{tracked, "confirm", "https://t.test/2"}, {tracked, "only", "https://s.test/only"},
	} {
		got, err := parse(t, c[0]).Link(c[1])
		if value(got, err) != c[2] || err != nil && strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q gave %q, %v; want %s", c[1], got, err, c[2])
		}
	}
}
