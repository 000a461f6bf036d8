package hud

import "example.com/hindsight/debug/ui"

// question is asked before something that cannot be undone.
type question struct {
	title, text, action string
	then                func()
}

// ask opens a question, and calls then if the player agrees. Enter alone does not.
func (h *HUD) ask(title, text, action string, then func()) {
	h.question, h.panel = question{title, text, action, then}, noPanel
	h.toggle(questionPanel)
	h.form.Debounce()
}

func (h *HUD) showQuestion() {
	f, q, style := &h.form, h.question, ui.Style{Size: 14}
	r := h.dialog(q.title, 380, 104)
	buttons := cutBottom(&r, 34)
	f.Lines(&r, f.Wrap(q.text, r.W, style), style)
	if f.Action("agree", buttons.Column(0, 2, 8), q.action, true) {
		h.toggle(questionPanel)
		q.then()
	}
	if f.Action("cancel", buttons.Column(1, 2, 8), "Cancel", false) {
		h.toggle(questionPanel)
	}
}
