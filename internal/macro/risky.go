package macro

import (
	"slices"
	"strings"
)

// riskyWords are stems, in lower case and without spaces, of: delete, remove, pay, purchase, buy, confirm, submit order,
// checkout, send money and transfer. A false alarm only costs a question.
var riskyWords = strings.Fields(`delete remove pay purchase buy confirm submitorder placeorder checkout sendmoney transfer
	lösch entfern bezahl zahlen zahlungspflichtig kaufen bestätig bestellen zurkasse überweis geldsenden
	supprim effacer retirer paiement acheter commander virement transfér
	elimina borrar quitar pagar compra realizarpedido enviardinero excluir apagar remover finalizarpedido
	rimuov cancella pagare pagaora acquista conferm trasferi bonifico
	verwijder betalen kopen bevestig afrekenen overmaken
	удал оплат купить подтвер оформитьзаказ перевести
	删除 刪除 移除 支付 付款 购买 購買 确认 確認 提交订单 结账 结算 转账 轉帳 削除 支払 購入 注文 送金 振込
	삭제 제거 결제 구매 확인 주문 송금 이체
	حذف إزالة دفع شراء تأكيد تحويل`)

var wordBreaks = strings.NewReplacer("-", " ", "_", " ")

var phrases = strings.NewReplacer(
	" order", "order", "check out", "checkout", " money", "money", "zur kasse", "zurkasse", "geld senden", "geldsenden",
	" pedido", "pedido", " dinero", "dinero", "paga ora", "pagaora", " заказ", "заказ",
)

// IsRisky reports whether the step may do what cannot be undone: it says so, or its label or its locators do.
func (s Step) IsRisky() bool {
	texts := []string{s.Label}
	if s.Target != nil {
		for _, locator := range s.Target.Locators {
			texts = append(texts, locator.Value)
		}
	}
	return s.Options.Risky || slices.ContainsFunc(texts, SoundsRisky)
}

// SoundsRisky reports whether a label or an element's name speaks of what cannot be undone.
func SoundsRisky(text string) bool {
	said := strings.Join(strings.Fields(wordBreaks.Replace(strings.ToLower(text))), " ")
	// Two words of a phrase may be written apart, but no other two are joined: "Stop a year" does not say "pay".
	said = phrases.Replace(said)
	return slices.ContainsFunc(riskyWords, func(word string) bool { return strings.Contains(said, word) })
}

// MaySend reports whether the step can make the application store something.
func (s Step) MaySend() bool {
	if s.Type == Request {
		return !IsSafeMethod(s.Method())
	}
	return (s.Type.MaySend() && (s.Type != Mouse || s.Value != "out")) || s.Options.PressEnter
}

// Prepares reports whether the step needs no page and changes none, so that it can stand before the first navigate.
func (s Step) Prepares() bool {
	return slices.Contains([]StepType{Comment, Mock, Viewport, ClearCookies}, s.Type)
}

// HasVariables reports whether the target may mean another element in each row.
func (t *Target) HasVariables() bool {
	return slices.ContainsFunc(t.templates(), func(template string) bool { return strings.Contains(template, "{{") })
}
