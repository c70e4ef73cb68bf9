package adminapi

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
)

const (
	infoFile = "WEB-INF/classes/application.info"
	// helperAddOn answers only once a widget with its code has been uploaded.
	helperAddOn = "fluigcliHelper"
)

var pageCodes = []string{"home", "ecmnavigation"}

// installWidgets serves widgets and layouts, and the add-ons that return their packages.
func installWidgets(s *web.Router) {
	const pages = "GET /page-management/api/v2"
	s.Read(pages+"/applications", func(c *web.Call) {
		// A real list leaves out some widgets, for an unknown reason.
		sendPackages(c, func(p *store.Package) bool {
			return p.Type == "widget" && p.Internal == (c.Query.Get("internal") != "false") && p.InEditor
		})
	})
	s.Read(pages+"/layouts", func(c *web.Call) { sendPackages(c, func(p *store.Package) bool { return p.Type == "layout" }) })
	s.Read(pages+"/applications/{code}", func(c *web.Call) {
		if p := packageWhere(c, func(p *store.Package) bool { return p.Type == "widget" && p.Code == c.Path("code") }); p != nil {
			c.OK(packageRow(p))
		} else {
			c.NotFound("Aplicação não encontrada.")
		}
	})
	s.Read(pages+"/layouts/{code}", func(c *web.Call) {
		if p := packageWhere(c, func(p *store.Package) bool { return p.Type == "layout" && p.Code == c.Path("code") }); p != nil {
			c.OK(packageRow(p))
		} else {
			c.Status(http.StatusNotFound)
		}
	})
	s.Read(pages+"/pages/{code}", func(c *web.Call) {
		if slices.Contains(pageCodes, c.Path("code")) {
			c.OK(kit.Object{"code": c.Path("code"), "title": c.Path("code"), "internal": true, "version": 1})
		} else {
			c.NotFound("Página não encontrada.")
		}
	})
	s.Write("POST /portal/api/rest/wcmservice/rest/product/uploadfile", uploadPackage)
	s.Read("GET /{root}/resources/{file...}", func(c *web.Call) {
		name := "resources/" + c.Path("file")
		if p := packageWhere(c, func(p *store.Package) bool { return p.Root == "/"+c.Path("root") && p.Files[name] != nil }); p != nil {
			c.Raw(http.StatusOK, "application/octet-stream", p.Files[name])
		} else {
			c.Raw(http.StatusNotFound, "text/html", []byte("<html><head><title>Error</title></head><body>Not Found</body></html>"))
		}
	})
	installAddOn(s, "fluiggersWidget", "widget")
	installAddOn(s, helperAddOn, "widget")
	installAddOn(s, helperAddOn, "layout")
}

func packages(c *web.Call) []*store.Package {
	return append([]*store.Package{
		{Code: "socialtimeline", Type: "widget", Title: "Timeline", Root: "/socialtimeline", Internal: true, InEditor: true},
		{Code: "layoutsimples", Type: "layout", Title: "Layout simples", Root: "/layoutsimples", Internal: true},
	}, c.Admin.Packages...)
}

func packageWhere(c *web.Call, match func(*store.Package) bool) *store.Package {
	return kit.FindFirst(packages(c), match)
}

func sendPackages(c *web.Call, keep func(*store.Package) bool) {
	var rows []kit.Object
	for _, p := range packages(c) {
		if keep(p) {
			rows = append(rows, packageRow(p))
		}
	}
	web.SendPage(c, rows)
}

func packageRow(p *store.Package) kit.Object {
	row := kit.Object{"code": p.Code, "title": p.Title, "internal": p.Internal}
	if p.Type == "widget" {
		row["type"], row["version"], row["applicationContext"] = p.Type, p.Version, p.Root
	}
	return row
}

// uploadPackage answers OK to packages that it does not install, and checks no type, as Fluig does.
func uploadPackage(c *web.Call) {
	if !c.RequireAdmin(http.StatusForbidden) || !c.Consumes("multipart/form-data") {
		return
	}
	p, err := readPackage(c.Request)
	switch {
	case err != nil || p.Files[infoFile] == nil || slices.Contains(pageCodes, p.Code):
	case p.Code == "":
		c.Fail(http.StatusInternalServerError, "UploadErrorException", "O arquivo application.info não informa o código.")
		return
	default:
		p.Files[infoFile] = append(p.Files[infoFile], "\napplication.tenant.code=demo\n"...)
		admin := &c.Admin
		admin.Packages = slices.DeleteFunc(admin.Packages, func(old *store.Package) bool { return old.Code == p.Code || old.File == p.File })
		admin.Packages = append(admin.Packages, p)
	}
	c.Content("OK")
}

func readPackage(r *http.Request) (*store.Package, error) {
	file, header, err := r.FormFile("attachment")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	archive, err := zip.NewReader(file, header.Size)
	if err != nil {
		return nil, err
	}
	p := &store.Package{File: r.FormValue("fileName"), Files: map[string][]byte{}}
	for _, entry := range archive.File {
		if !entry.FileInfo().IsDir() && err == nil {
			p.Files[entry.Name], err = fs.ReadFile(archive, entry.Name)
		}
	}
	find := func(pattern, name string) string {
		match := regexp.MustCompile(pattern).FindSubmatch(p.Files[name])
		if match == nil {
			return ""
		}
		return strings.TrimSpace(string(match[1]))
	}
	setting := func(key string) string {
		return find(`(?m)^\x{feff}?[ \t]*application\.`+key+`[ \t]*[=:](.*)`, infoFile)
	}
	p.Code, p.Type, p.Title, p.Version = setting("code"), strings.ToLower(setting("type")), setting("title"), setting("version")
	p.InEditor, p.Root = setting("uiwidget") == "true", "/"+strings.Trim(find(`<context-root>([^<]*)`, "WEB-INF/jboss-web.xml"), "/")
	return p, err
}

func installAddOn(s *web.Router, addOn, packageType string) {
	route := "GET /" + addOn + "/api/" + packageType + "s"
	guarded := func(handle func(*web.Call)) func(*web.Call) {
		return func(c *web.Call) {
			if addOn == helperAddOn && packageWhere(c, func(p *store.Package) bool { return p.Code == addOn }) == nil {
				c.Status(http.StatusNotFound)
			} else if c.RequireAdmin(http.StatusForbidden) {
				handle(c)
			}
		}
	}
	s.Read(route, guarded(func(c *web.Call) {
		rows := []kit.Object{}
		for _, p := range c.Admin.Packages {
			if p.Type == packageType {
				rows = append(rows, kit.Object{"code": p.Code, "title": p.Title, "description": p.Title, "filename": p.File})
			}
		}
		c.OK(rows)
	}))
	s.Read(route+"/{filename}", guarded(func(c *web.Call) {
		p := packageWhere(c, func(p *store.Package) bool { return p.File == c.Path("filename") })
		if p == nil {
			c.Status(http.StatusNotFound)
		} else if c.Accepts("application/octet-stream") {
			c.Raw(http.StatusOK, "application/octet-stream", zipOf(p.Files))
		}
	}))
}

func zipOf(files map[string][]byte) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive) // it cannot fail on a buffer
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, _ := w.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = entry.Write(files[name])
	}
	_ = w.Close()
	return archive.Bytes()
}
