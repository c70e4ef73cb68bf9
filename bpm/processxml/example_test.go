package processxml_test

import (
	"fmt"
	"log"
	"os"

	"github.com/go-fluig/go-fluig/bpm/processxml"
)

func ExampleDiff() {
	data, err := os.ReadFile("testdata/travel.xml")
	if err != nil {
		log.Fatal(err)
	}
	published, err := processxml.Parse(data)
	if err != nil {
		log.Fatal(err)
	}
	edited, err := published.WithEvents(processxml.Event{ID: "afterProcessFinish", Code: "function afterProcessFinish(id) {}"})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range processxml.Diff(published, edited).Logic {
		fmt.Println(change.Area, change.Item, change.Action)
	}
	// Output:
	// script afterProcessFinish added
}
