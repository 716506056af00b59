package mail

import "rote/internal/lazy"

// The words that the code finder goes by, in lower case: English, German, French, Spanish, Portuguese, Italian,
// Dutch, Polish, Swedish, Turkish, Russian, Japanese, Chinese and Korean.

// Go's \b knows only ASCII letters.
const (
	wordStart = `(?:^|\PL)`
	wordEnd   = `(?:\PL|$)`
)

// links are what joins a name to its value: "code is", "Code lautet", "code:".
const links = `(?:[:=–—]| -|` + wordStart + `(?:is|ist|lautet|est|es|é|è|jest|är)|は|是|为|為|는|은)`

// gap is what may stand around a code without saying anything.
const gap = `[\s*_"'“”„«»「」【】\[\]()>]*`

var (
	// cue names a one-time code.
	cue = lazy.Regexp(`(?:codes?|c[oó]digo|codice|\bkod(?:u|unuz)?|skod|\botp|\bpin|\bm?tan|(?:security|verification|login|sign-in|one-time) token|` +
		`(?:one[- ]time|single[- ]use) password|einmal(?:passwort|kennwort)|mot de passe (?:à usage )?unique|verification number)\b|` +
		`код|одноразовый пароль|コード|認証番号|確認番号|ワンタイムパスワード|验证码|驗證碼|校验码|动态码|認證碼|인증 ?번호|코드`)

	// otherCode names a code of another kind.
	otherCode = lazy.Regexp(`\b(?:promo(?:tion(?:al)?)?|discount|coupon|voucher|gift|referral|offer|zip|post(?:al)?|area|country|dialing|error|status|` +
		`tracking|booking|reservation|reference|order|product|item|customer|source|qr|bar|tax|sort|bank|swift|employee|supplier|vendor|account|project|dress|` +
		`gutschein|rabatt|aktions|fehler|buchungs|kortings)[ -]?codes?\b|\b(?:uni|en|de)code\b|\bcode of conduct|` +
		`(?:code|c[oó]digo|codice|kod) (?:de |di |d['’]|du )?(?:postale?|pocztowy|promo\pL*|r[ée]duction|desc\pL+|sconto|rabatowy|` +
		`err\pL+|client\pL?|fiscale|r[ée]serva\pL*|suivi|rastre\pL+|seguimiento)|posta kodu|промо-?код|код ошибки|(?:クーポン|エラー|qr|商品)コード`)

	// thing, just before a number, says that the number is that thing's.
	thing = lazy.Regexp(`(?:` + wordStart + `(?:order|invoice|receipt|ticket|flight|case|ref|reference|account|card|customer|booking|transaction|payment|request|id|` +
		`(?:tele)?phone|tel|mobile|fax|call(?: us)?(?: at| on)?|number|no|nr|total|amount|price|balance|fee|version|suite|box|zip|year|date|` +
		`\pL*nummer|bestellung|rechnung|konto|telefon|betrag|plz|commande|facture|compte|téléphone|num[eé]ro|número|montant|` +
		`pedido|factura|fatura|cuenta|conta|tel[eé]fono?e?|ordine|fattura|bestelling|заказа?|телефон)|注文番号|電話番号|订单号|电话|주문번호)\.?` +
		`(` + gap + links + `?` + gap + `)$`)

	// never, just before a number, rules it out whatever else the sentence says.
	never = lazy.Regexp(`(?:[#№©+$€£¥₹₽]|\b(?:usd|eur|gbp|chf|copyright|ending(?: in| with)?:?|(?:at|on|until|by|from):)) ?$|(?:•|\*{3}|xxx)[ -]?$`)

	// unit, just after a number, makes it an amount.
	unit = lazy.Regexp(`^ ?(?:[%$€£¥₹₽円元원年]|(?:usd|eur|euros?|gbp|chf|dollars?|kr|zł|points|seconds?|minut\pL*|hours?|days?|utc|gmt)` + wordEnd + `)`)

	// sale marks a sentence whose "code" is a coupon.
	sale = lazy.Regexp(`%|checkout|discount|coupon|\boff\b|free shipping|rabatt|réduction|descuento|sconto`)

	onlyLink   = lazy.Regexp(`^` + gap + links + `?` + gap + `:?` + gap + `$`)
	endsInLink = lazy.Regexp(links + gap + `$`)

	// orElse joins two codes in a list.
	orElse = lazy.Regexp(`^[ ,;/]*(?:or|and|oder|und|ou|et|o|y|e|of|или)? *$`)

	// isYour follows a code that comes before its name: "123456 is your code".
	isYour = lazy.Regexp(`^` + gap + `(?:[–—-] |(?:is|as|ist|als|est|comme|es|como|é|è|come|to|är)\s|は|が|是)`)

	// enter and toSignIn stand around a code that has no name: "Enter 123456 to sign in".
	enter    = lazy.Regexp(`\b(?:enter|use|type)` + gap + `$`)
	toSignIn = lazy.Regexp(`^` + gap + `to (?:verify|confirm|authenticate|(?:sign|log)[ -]?in|(?:finish|complete) (?:your )?(?:sign|log|verif))`)
)
