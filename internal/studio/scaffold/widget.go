package scaffold

import (
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
	"github.com/go-fluig/go-fluig/internal/base/war"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// The code of a skeleton is also part of the name of a JavaScript variable.
var skeletonCode = lazy.Regexp(`^[A-Za-z]\w{0,99}$`)

const skeletonTexts = "application.title=CODE\napplication.description=CODE\n"

// skeletonFiles holds a widget by its paths in the package. CODE stands for its code.
var skeletonFiles = map[string]string{
	war.InfoFile: `application.type=widget
application.code=CODE
application.title=CODE
application.description=CODE
application.category=SYSTEM
application.renderer=freemarker
application.uiwidget=true
developer.code=CODE
developer.name=CODE
developer.url=https://example.com
view.file=view.ftl
edit.file=edit.ftl
locale.file.base.name=CODE
application.resource.js.1=/resources/js/CODE.js
application.resource.css.2=/resources/css/CODE.css
`,
	war.ClassesDir + "view.ftl": `<div id="CODE_${instanceId}" class="super-widget wcm-widget-class fluig-style-guide CODE" data-params="CODEWidget.instance()">
  <button type="button" class="btn btn-primary" data-count>${i18n.getTranslation('count')}</button>
  <span class="total">0</span>
</div>
`,
	war.ClassesDir + "edit.ftl":              "<div class=\"fluig-style-guide\">${i18n.getTranslation('application.title')}</div>\n",
	war.ClassesDir + "CODE.properties":       skeletonTexts + "count=Contar\n",
	war.ClassesDir + "CODE_pt_BR.properties": skeletonTexts + "count=Contar\n",
	war.ClassesDir + "CODE_en_US.properties": skeletonTexts + "count=Count\n",
	war.ClassesDir + "CODE_es.properties":    skeletonTexts + "count=Contar\n",
	war.JBossFile: `<?xml version="1.0" encoding="UTF-8"?>
<jboss-web>
  <context-root>/CODE</context-root>
  <disable-cross-context>false</disable-cross-context>
</jboss-web>
`,
	"WEB-INF/web.xml": `<?xml version="1.0" encoding="UTF-8"?>
<web-app xmlns="http://java.sun.com/xml/ns/javaee" version="3.0"/>
`,
	"resources/js/CODE.js": `var CODEWidget = SuperWidget.extend({
  total: 0,

  init: function () {},

  // A click on the element with data-count calls count.
  bindings: { local: { count: ["click_count"] }, global: {} },

  count: function () {
    this.total += 1;
    $("#CODE_" + this.instanceId + " .total").text(this.total);
  }
});
`,
	"resources/css/CODE.css": ".CODE .total {\n  margin-left: 1em;\n}\n",
}

// widget returns the files of a small widget that counts clicks, by their paths in a project.
func widget(code string) (map[string][]byte, error) {
	if !skeletonCode().MatchString(code) {
		return nil, fluig.Errorf(fluig.ErrInvalid, "%q cannot be the code of a new widget", code).
			WithHint("start with a letter, and use up to 100 letters, digits and _, without accents")
	}
	folder, files := layout.WidgetFolder{Path: layout.WidgetsDir + "/" + code}, map[string][]byte{}
	for name, text := range skeletonFiles {
		files[folder.PathOf(strings.ReplaceAll(name, "CODE", code))] = []byte(strings.ReplaceAll(text, "CODE", code))
	}
	return files, nil
}
