package script

import "github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"

// globals makes each global when a script first names it. The result is a Go function or a [java.Object].
var globals map[string]func(*Runtime) any

// classes holds the Java classes that reach the server or other systems. The rest are in package java.
var classes map[string]func(*Runtime) *java.Class

// The tables are filled here because some globals run scripts, which refer to the tables.
func init() {
	globals = map[string]func(*Runtime) any{
		"ConstraintType":   newConstraintTypes,
		"DatasetBuilder":   newDatasetBuilder,
		"DatasetFactory":   newDatasetFactory,
		"DatasetFieldType": newFieldTypes,
		"JSONUtil":         newJSONUtil,
		"ServiceManager":   newServiceManager,
		"console":          newConsole,
		"docAPI":           newDocAPI,
		"fluigAPI":         newFluigAPI,
		"getDatasetValues": newGetDatasetValues,
		"getValue":         newGetValue,
		"globalVars":       newGlobalVars,
		"hAPI":             newHAPI,
		"i18n":             newI18n,
		"log":              newLog,
		"notifier":         newNotifier,
		// Fluig binds these, and no source lists their members.
		"WKParams":       func(*Runtime) any { return java.NewObject("WKParams", nil) },
		"datasetManager": func(*Runtime) any { return java.NewObject("datasetManager", nil) },
	}
	classes = map[string]func(*Runtime) *java.Class{
		"com.fluig.foundation.mail.EMailSenderFactory":       mailSenderClass,
		"com.fluig.foundation.mail.service.EMailServiceBean": mailServiceClass,
		"com.fluig.sdk.api.cardindex.CardFieldVO":            beanClass("CardFieldVO"),
		"java.io.RandomAccessFile":                           randomAccessFileClass,
		"java.net.URL":                                       urlClass,
		"java.sql.Types":                                     sqlTypesClass,
		"javax.activation.DataHandler":                       passingClass,
		"javax.mail.Message.RecipientType":                   recipientTypeClass,
		"javax.mail.Session":                                 mailSessionClass,
		"javax.mail.Transport":                               transportClass,
		"javax.mail.internet.InternetAddress":                passingClass,
		"javax.mail.internet.MimeBodyPart":                   mimeClass,
		"javax.mail.internet.MimeMessage":                    mimeClass,
		"javax.mail.internet.MimeMultipart":                  mimeClass,
		"javax.mail.util.ByteArrayDataSource":                passingClass,
		"javax.naming.InitialContext":                        initialContextClass,
		"javax.xml.rpc.holders.StringHolder":                 beanClass("StringHolder"),
		"javax.xml.ws.Holder":                                beanClass("Holder"),
	}
}

func (r *Runtime) global(name string) any {
	if build := globals[name]; build != nil {
		return build(r)
	}
	return nil
}

func (r *Runtime) class(name string) *java.Class {
	if build := classes[name]; build != nil {
		return build(r)
	}
	return nil
}

// beanClass has only getters and setters. Its constructor takes an optional value.
func beanClass(name string) func(*Runtime) *java.Class {
	return func(*Runtime) *java.Class {
		return &java.Class{New: func(value ...any) java.Object {
			return java.NewBean(name, map[string]any{"value": append(value, nil)[0]})
		}}
	}
}

func newGlobalVars(*Runtime) any { return java.NewMap[string](nil) }

func newJSONUtil(*Runtime) any { return java.NewObject("JSONUtil", java.Members{"toJSON": java.JSON}) }

// textEntries reads a Map, or a JavaScript object, whose values are used as text.
func textEntries(value any) map[string]string {
	entries, _ := java.Entries(value)
	texts := make(map[string]string, len(entries))
	for key, item := range entries {
		if texts[key] = ""; item != nil {
			texts[key] = java.Text(item)
		}
	}
	return texts
}
