package script

import (
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
)

// send hands mail to the hook. Without one it goes nowhere.
func (r *Runtime) send(mail Mail) {
	if r.env.Hooks.Mail != nil {
		r.env.Hooks.Mail(mail)
	}
}

// addresses takes a list, or text with commas or semicolons.
func addresses(value any) (list []string) {
	items, isList := java.Items(value)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		list = append(list, strings.FieldsFunc(java.Text(item), func(r rune) bool { return r == ',' || r == ';' || r == ' ' })...)
	}
	return list
}

func newNotifier(r *Runtime) any {
	return java.NewObject("notifier", java.Members{"notify": func(sender, template string, params, to any, _ string) {
		values := textEntries(params)
		r.send(Mail{From: sender, To: addresses(to), Subject: values["subject"], Template: template, Params: values})
	}})
}

func mailServiceClass(r *Runtime) *java.Class {
	return &java.Class{New: func() java.Object { return r.mailSender() }}
}

func mailSenderClass(r *Runtime) *java.Class {
	return &java.Class{Static: java.Members{"getEMailSender": r.mailSender}}
}

func (r *Runtime) mailSender() java.Object {
	return java.NewObject("com.fluig.foundation.mail.EMailSender", java.Members{
		"simpleEmail": func(_ int, subject, from, to, body, _ string) {
			r.send(Mail{From: from, To: addresses(to), Subject: subject, Body: body})
		},
		"customEmail": func(_ int, subject, from, to, _, template, _ string, params any) {
			r.send(Mail{From: from, To: addresses(to), Subject: subject, Template: template, Params: textEntries(params)})
		},
	})
}

// passingClass stands for a class of javax.mail that only carries its first argument, as text.
func passingClass(*Runtime) *java.Class {
	return &java.Class{New: func(value string, _ ...any) string { return value }, Static: java.Members{"parse": addresses}}
}

func recipientTypeClass(*Runtime) *java.Class {
	return &java.Class{Static: java.Enums("javax.mail.Message$RecipientType", "TO CC BCC")}
}

func mailSession(...any) java.Object { return java.NewObject("javax.mail.Session", nil) }

func mailSessionClass(*Runtime) *java.Class {
	return &java.Class{Static: java.Members{"getInstance": mailSession, "getDefaultInstance": mailSession}}
}

func transportClass(r *Runtime) *java.Class {
	return &java.Class{Static: java.Members{"send": func(message *mimePart) {
		message.mail.Body = message.text(0)
		r.send(message.mail)
	}}}
}

// mimePart is MimeMessage, MimeMultipart and MimeBodyPart.
type mimePart struct {
	mail  Mail
	parts []any // text, or other parts
}

func mimeClass(*Runtime) *java.Class {
	return &java.Class{New: func(...any) *mimePart { return &mimePart{} }}
}

func (m *mimePart) text(depth int) (text string) {
	for _, part := range m.parts {
		if inner, ok := part.(*mimePart); !ok {
			text += java.Text(part)
		} else if depth < maxDepth {
			text += inner.text(depth + 1)
		}
	}
	return text
}

func (*mimePart) JavaClass() string                     { return "javax.mail.Part" }
func (m *mimePart) SetFrom(address string)              { m.mail.From = address }
func (m *mimePart) SetSubject(subject string, _ ...any) { m.mail.Subject = subject }
func (m *mimePart) AddRecipients(_, to any)             { m.mail.To = append(m.mail.To, addresses(to)...) }
func (m *mimePart) AddRecipient(kind, to any)           { m.AddRecipients(kind, to) }
func (m *mimePart) SetRecipients(kind, to any)          { m.AddRecipients(kind, to) }
func (m *mimePart) SetRecipient(kind, to any)           { m.AddRecipients(kind, to) }
func (m *mimePart) SetContent(content any, _ ...any)    { m.parts = []any{content} }
func (m *mimePart) SetText(text string, _ ...any)       { m.SetContent(text) }
func (m *mimePart) SetDataHandler(content any)          { m.SetContent(content) }
func (m *mimePart) AddBodyPart(part *mimePart)          { m.parts = append(m.parts, part) }
func (*mimePart) SetFileName(string)                    {}
func (*mimePart) SetHeader(_, _ string)                 {}
func (*mimePart) SetSentDate(any)                       {}
