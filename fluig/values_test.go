package fluig_test

import (
	"encoding/json"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestLooseValues(t *testing.T) {
	type values struct {
		Times []fluig.Time
		Ints  []fluig.Int
		Texts []fluig.Text
	}
	var got values
	testkit.NoError(t, json.Unmarshal([]byte(`{"Times":["2026-03-02T09:00:00.000-0300","2026-03-02T09:00:00-03:00",1772452800000,null,"-"],
		"Ints":[1,"2",null,""],"Texts":["007",1.50,true,null]}`), &got))
	again, _ := json.Marshal(got)
	equal(t, "values", string(again), `{"Times":["2026-03-02T09:00:00-03:00","2026-03-02T09:00:00-03:00","2026-03-02T12:00:00Z",null,null],`+
		`"Ints":[1,2,0,0],"Texts":["007","1.50","true",""]}`)
	for _, bad := range []string{`{"Times":["31/12/2026"]}`, `{"Ints":["1.5"]}`, `{"Texts":[{}]}`} {
		equal(t, bad+" is refused", json.Unmarshal([]byte(bad), &values{}) != nil, true)
	}
}
