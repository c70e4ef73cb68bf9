package fluigtest_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

// This proves that a save whose answer is lost is not sent twice. In a test,
// use [fluigtest.Start] and t.TempDir instead.
func Example() {
	server := fluigtest.New()
	stateDir, _ := os.MkdirTemp("", "fluig")
	defer func() { _ = os.RemoveAll(stateDir) }()
	client, err := fluig.New(
		fluig.Config{Host: "http://stand-in.invalid", User: fluigtest.Login, Password: fluigtest.Password, StateDir: stateDir},
		fluig.WithHTTPClient(&http.Client{Transport: server.Transport()}))
	if err != nil {
		log.Panic(err)
	}

	server.Inject(fluigtest.Fault{Kind: fluigtest.LostAnswer, Route: "createDataset"})
	receipt, err := dataset.New(client).Save(context.Background(), "ds_novo", "function createDataset() {}", dataset.SaveOptions{})
	fmt.Println(receipt.Outcome, err)
	fmt.Println(server.Writes())
	// Output:
	// created <nil>
	// [POST /ecm/api/rest/ecm/dataset/createDataset]
}

func ExampleServer_TryDataset() {
	trial, err := fluigtest.New().TryDataset(`
		function createDataset() {
			var groups = DatasetFactory.getDataset("group", ["groupDescription"], null, ["groupDescription"]);
			log.info(groups.rowsCount + " groups");
			return groups;
		}`, nil, nil)
	fmt.Println(trial.Rows[0], trial.Log, err)
	// Output: [Compras e suprimentos] [INFO 4 groups] <nil>
}
