package erp

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/xmlnode"
)

// rmDataServer is a business object: a main table, then its child tables.
type rmDataServer struct {
	dataSet string
	tables  []RMTable
}

// onDataServer finds the DataServer in the first argument and passes on the second.
func onDataServer(run func(Server, rmDataServer, string) (string, error)) func(Server, []string) (string, error) {
	return func(s Server, args []string) (string, error) {
		tables := RMTables()
		d, ok := map[string]rmDataServer{
			"RhuPessoaData": {"RhuPessoa", tables[:1]},
			"FinCFODataBR":  {"FinCFOBR", tables[1:]},
		}[args[0]]
		if !ok {
			return "", errors.New("Classe não encontrada: " + args[0])
		}
		return run(s, d, append(args, "")[1])
	}
}

// owns reports whether a row, main or child, belongs to the record with a key.
func (d rmDataServer) owns(key string) func(store.RMRow) bool {
	main := d.tables[0]
	return func(row store.RMRow) bool { return main.keyOf(row, main.keys) == key }
}

func (s Server) rmSchema(d rmDataServer, _ string) (string, error) {
	var tables, keys []xmlnode.Markup
	for _, t := range d.tables {
		var fields []xmlnode.Markup
		key := []xmlnode.Markup{xmlnode.El(fmt.Sprintf(`xs:selector xpath=".//%s"`, t.Name))}
		for i, f := range t.fields {
			attributes := fmt.Sprintf(`xs:element name="%s" msdata:Caption="%s" type="xs:%s"`, f.name, f.caption, f.kind)
			if i < t.keys {
				key = append(key, xmlnode.El(fmt.Sprintf(`xs:field xpath="%s"`, f.name)))
			} else {
				attributes += ` minOccurs="0"`
			}
			fields = append(fields, xmlnode.El(attributes))
		}
		tables = append(tables, xmlnode.El(fmt.Sprintf(`xs:element name="%s"`, t.Name), xmlnode.El("xs:complexType", xmlnode.El("xs:sequence", fields))))
		keys = append(keys, xmlnode.El(fmt.Sprintf(`xs:unique name="%s_Key" msdata:PrimaryKey="true"`, t.Name), key))
	}
	const namespaces = `xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:msdata="urn:schemas-microsoft-com:xml-msdata"`
	return string(xmlnode.El(d.dataSet, xmlnode.El(fmt.Sprintf(`xs:schema id="%s" %s`, d.dataSet, namespaces),
		xmlnode.El(fmt.Sprintf(`xs:element name="%s" msdata:IsDataSet="true"`, d.dataSet),
			xmlnode.El("xs:complexType", xmlnode.El(`xs:choice minOccurs="0" maxOccurs="unbounded"`, tables)), keys)))), nil
}

func (s Server) rmReadView(d rmDataServer, filter string) (string, error) {
	if strings.TrimSpace(filter) == "" {
		return "", errors.New("Filtro invalido")
	}
	return s.rmSelect(d.tables[0].Name, "SELECT * FROM "+d.tables[0].Name+" WHERE "+filter)
}

func (s Server) rmReadRecord(d rmDataServer, key string) (string, error) {
	var rows []xmlnode.Markup
	for _, t := range d.tables {
		for _, row := range s.RM[t.Name] {
			if !d.owns(key)(row) {
				continue
			}
			var cells []xmlnode.Markup
			for _, f := range t.fields {
				if value, ok := row[f.name]; ok {
					cells = append(cells, rmCell(f.name, value))
				}
			}
			rows = append(rows, xmlnode.El(t.Name, cells))
		}
	}
	return string(xmlnode.El(d.dataSet, rows)), nil
}

// rmSaveRecord inserts or updates. An empty field clears it, and an empty child
// element deletes every row of that table.
func (s Server) rmSaveRecord(d rmDataServer, document string) (string, error) {
	main := d.tables[0]
	root, err := parseRMXML(document)
	if err != nil || root.Child(main.Name) == nil {
		return rmRefusal("Erro ao ler o XML: a tabela " + main.Name + " não foi informada.")
	}
	row := s.rmMerged(main, root.Child(main.Name))
	if row["NOME"] == "" {
		return "O campo Nome deve ser informado", nil // one short line, just like a key
	}
	if id := main.fields[0].name; main.keys == 1 && row[id] == "-1" {
		last := 0
		for _, other := range s.RM[main.Name] {
			last = max(last, kit.AtoiOr(other[id], 0))
		}
		row[id] = strconv.Itoa(last + 1)
	}
	key := main.keyOf(row, main.keys)
	if slices.Contains(strings.Split(key, ";"), "") {
		return rmRefusal("Column '" + main.fields[main.keys-1].name + "' does not allow nulls.")
	}
	s.rmPut(main, row)
	for _, t := range d.tables[1:] {
		for _, child := range root.All(t.Name) {
			if len(child.Children) == 0 {
				s.RM[t.Name] = slices.DeleteFunc(s.RM[t.Name], d.owns(key))
			} else {
				s.rmPut(t, s.rmMerged(t, child))
			}
		}
	}
	return key, nil
}

func (s Server) rmIndex(t RMTable, row store.RMRow) int {
	return slices.IndexFunc(s.RM[t.Name], func(other store.RMRow) bool { return t.keyOf(other, t.keys) == t.keyOf(row, t.keys) })
}

// rmMerged lays the fields sent over the stored row, if there is one. Decimals
// are written with a point and read with a comma: a point is a thousands separator.
func (s Server) rmMerged(t RMTable, in *xmlnode.Node) store.RMRow {
	sent, row := store.RMRow{}, store.RMRow{}
	for _, f := range t.fields {
		if in.Child(f.name) == nil {
			continue
		}
		if sent[f.name] = in.Str(f.name); f.kind == "decimal" {
			sent[f.name] = strings.NewReplacer(".", "", ",", ".").Replace(sent[f.name])
		}
	}
	if i := s.rmIndex(t, sent); i >= 0 {
		maps.Copy(row, s.RM[t.Name][i])
	}
	maps.Copy(row, sent)
	maps.DeleteFunc(row, func(_, value string) bool { return value == "" })
	return row
}

func (s Server) rmPut(t RMTable, row store.RMRow) {
	if i := s.rmIndex(t, row); i >= 0 {
		s.RM[t.Name][i] = row
		return
	}
	s.RM[t.Name] = append(s.RM[t.Name], row)
}

// rmDeleteRecord refuses a record that has child rows.
func (s Server) rmDeleteRecord(d rmDataServer, key string) (string, error) {
	main := d.tables[0].Name
	if !slices.ContainsFunc(s.RM[main], d.owns(key)) {
		return rmRefusal("Registro não encontrado.")
	}
	for _, t := range d.tables[1:] {
		if slices.ContainsFunc(s.RM[t.Name], d.owns(key)) {
			return rmRefusal("O registro não pode ser excluído, pois é usado em " + t.Name + ".")
		}
	}
	s.RM[main] = slices.DeleteFunc(s.RM[main], d.owns(key))
	return "Exclusão de registro(s) realizado com sucesso", nil
}
