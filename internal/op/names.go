package op

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/go-fluig/go-fluig/ged/form"
)

// commonName is what every tool takes for the thing that a field names, whatever name the field inherited.
func (f Field) commonName() string {
	switch {
	case f.Name == "processInstanceId":
		return "requestId"
	case f.Name == "processVersion":
		return "version"
	case f.Name == "parentId":
		return "folderId"
	case f.Name == "filtro", f.Name == "content" && f.Kind == String && !f.Required:
		return "search"
	case f.Arg == "dataset", f.Arg == "form":
		return f.Arg + "Id"
	}
	return f.Name
}

// isForm reports whether the field is a form's id, for which the name of its dataset is taken too.
func (f Field) isForm() bool {
	return (f.Kind == Integer || f.Kind == Identifier) && (f.Arg == "form" || f.Flag == "form")
}

// formDataset stands for a form's id until the guards have passed, and the server may be asked.
type formDataset string

// MarshalJSON gives an id that passes validation.
func (formDataset) MarshalJSON() ([]byte, error) { return []byte("1"), nil }

// findForms replaces each [formDataset] by its form's id.
func (p *pass) findForms(ctx context.Context) error {
	for name, value := range p.args {
		dataset, isName := value.(formDataset)
		if !isName {
			continue
		}
		if p.client == nil {
			return invalid("a form can be named by its dataset only with an environment")
		}
		found, err := form.New(p.client.ReadOnly()).Find(ctx, string(dataset))
		if err != nil {
			return err
		}
		p.args[name] = json.Number(strconv.Itoa(found.ID))
		if err := p.decode(true); err != nil {
			return err
		}
	}
	return nil
}
