package fluigtest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// rmDataServer is a business object: a main table, then its child tables.
type rmDataServer struct {
	dataSet string
	tables  []rmTable
}

// onDataServer finds the DataServer in the first argument and passes on the second.
func onDataServer(run func(*Server, rmDataServer, string) (string, error)) func(*Server, []string) (string, error) {
	return func(s *Server, args []string) (string, error) {
		tables := rmTables()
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
func (d rmDataServer) owns(key string) func(rmRow) bool {
	main := d.tables[0]
	return func(row rmRow) bool { return main.keyOf(row, main.keys) == key }
}

func (s *Server) rmSchema(d rmDataServer, _ string) (string, error) {
	var tables, keys []markup
	for _, t := range d.tables {
		var fields []markup
		key := []markup{el(fmt.Sprintf(`xs:selector xpath=".//%s"`, t.name))}
		for i, f := range t.fields {
			attributes := fmt.Sprintf(`xs:element name="%s" msdata:Caption="%s" type="xs:%s"`, f.name, f.caption, f.kind)
			if i < t.keys {
				key = append(key, el(fmt.Sprintf(`xs:field xpath="%s"`, f.name)))
			} else {
				attributes += ` minOccurs="0"`
			}
			fields = append(fields, el(attributes))
		}
		tables = append(tables, el(fmt.Sprintf(`xs:element name="%s"`, t.name), el("xs:complexType", el("xs:sequence", fields))))
		keys = append(keys, el(fmt.Sprintf(`xs:unique name="%s_Key" msdata:PrimaryKey="true"`, t.name), key))
	}
	const namespaces = `xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:msdata="urn:schemas-microsoft-com:xml-msdata"`
	return string(el(d.dataSet, el(fmt.Sprintf(`xs:schema id="%s" %s`, d.dataSet, namespaces),
		el(fmt.Sprintf(`xs:element name="%s" msdata:IsDataSet="true"`, d.dataSet),
			el("xs:complexType", el(`xs:choice minOccurs="0" maxOccurs="unbounded"`, tables)), keys)))), nil
}

func (s *Server) rmReadView(d rmDataServer, filter string) (string, error) {
	if strings.TrimSpace(filter) == "" {
		return "", errors.New("Filtro invalido")
	}
	return s.rmSelect(d.tables[0].name, "SELECT * FROM "+d.tables[0].name+" WHERE "+filter)
}

func (s *Server) rmReadRecord(d rmDataServer, key string) (string, error) {
	var rows []markup
	for _, t := range d.tables {
		for _, row := range s.state.RM[t.name] {
			if !d.owns(key)(row) {
				continue
			}
			var cells []markup
			for _, f := range t.fields {
				if value, ok := row[f.name]; ok {
					cells = append(cells, rmCell(f.name, value))
				}
			}
			rows = append(rows, el(t.name, cells))
		}
	}
	return string(el(d.dataSet, rows)), nil
}

// rmSaveRecord inserts or updates. An empty field clears it, and an empty child
// element deletes every row of that table.
func (s *Server) rmSaveRecord(d rmDataServer, document string) (string, error) {
	main := d.tables[0]
	root, err := parseRMXML(document)
	if err != nil || root.child(main.name) == nil {
		return rmRefusal("Erro ao ler o XML: a tabela " + main.name + " não foi informada.")
	}
	row := s.rmMerged(main, root.child(main.name))
	if row["NOME"] == "" {
		return "O campo Nome deve ser informado", nil // one short line, just like a key
	}
	if id := main.fields[0].name; main.keys == 1 && row[id] == "-1" {
		last := 0
		for _, other := range s.state.RM[main.name] {
			last = max(last, atoiOr(other[id], 0))
		}
		row[id] = strconv.Itoa(last + 1)
	}
	key := main.keyOf(row, main.keys)
	if slices.Contains(strings.Split(key, ";"), "") {
		return rmRefusal("Column '" + main.fields[main.keys-1].name + "' does not allow nulls.")
	}
	s.rmPut(main, row)
	for _, t := range d.tables[1:] {
		for _, child := range root.all(t.name) {
			if len(child.Children) == 0 {
				s.state.RM[t.name] = slices.DeleteFunc(s.state.RM[t.name], d.owns(key))
			} else {
				s.rmPut(t, s.rmMerged(t, child))
			}
		}
	}
	return key, nil
}

func (s *Server) rmIndex(t rmTable, row rmRow) int {
	return slices.IndexFunc(s.state.RM[t.name], func(other rmRow) bool { return t.keyOf(other, t.keys) == t.keyOf(row, t.keys) })
}

// rmMerged lays the fields sent over the stored row, if there is one. Decimals
// are written with a point and read with a comma: a point is a thousands separator.
func (s *Server) rmMerged(t rmTable, in *xmlNode) rmRow {
	sent, row := rmRow{}, rmRow{}
	for _, f := range t.fields {
		if in.child(f.name) == nil {
			continue
		}
		if sent[f.name] = in.str(f.name); f.kind == "decimal" {
			sent[f.name] = strings.NewReplacer(".", "", ",", ".").Replace(sent[f.name])
		}
	}
	if i := s.rmIndex(t, sent); i >= 0 {
		maps.Copy(row, s.state.RM[t.name][i])
	}
	maps.Copy(row, sent)
	maps.DeleteFunc(row, func(_, value string) bool { return value == "" })
	return row
}

func (s *Server) rmPut(t rmTable, row rmRow) {
	if i := s.rmIndex(t, row); i >= 0 {
		s.state.RM[t.name][i] = row
		return
	}
	s.state.RM[t.name] = append(s.state.RM[t.name], row)
}

// rmDeleteRecord refuses a record that has child rows.
func (s *Server) rmDeleteRecord(d rmDataServer, key string) (string, error) {
	main := d.tables[0].name
	if !slices.ContainsFunc(s.state.RM[main], d.owns(key)) {
		return rmRefusal("Registro não encontrado.")
	}
	for _, t := range d.tables[1:] {
		if slices.ContainsFunc(s.state.RM[t.name], d.owns(key)) {
			return rmRefusal("O registro não pode ser excluído, pois é usado em " + t.name + ".")
		}
	}
	s.state.RM[main] = slices.DeleteFunc(s.state.RM[main], d.owns(key))
	return "Exclusão de registro(s) realizado com sucesso", nil
}
