package servertext

import "testing"

func TestMaskURL(t *testing.T) {
	for url, want := range map[string]string{
		"http://rm.example:8051/wsDataServer/MEX?wsdl":       "http://rm.example:8051/wsDataServer/MEX?wsdl",
		"https://user:p@ss/w@frete.example/api":              "https://***@frete.example/api",
		"https://frete.example/api?v=2&api_key=abc&x=1":      "https://frete.example/api?v=2&api_key=***",
		"jdbc:sqlserver://db;Password={a;b}}c};encrypt=true": "jdbc:sqlserver://db;Password=***;encrypt=true",
		"jdbc:mysql://db/x?user=u&password=a@b&c":            "jdbc:mysql://db/x?user=u&password=***",
		"jdbc:oracle:thin:user/secret@//db:1521/x":           "jdbc:oracle:thin:***@//db:1521/x",
		"jdbc:oracle:thin:@db:1521:x":                        "jdbc:oracle:thin:@db:1521:x",
	} {
		if got := MaskURL(url); got != want {
			t.Errorf("%s gave %s", url, got)
		}
	}
}
