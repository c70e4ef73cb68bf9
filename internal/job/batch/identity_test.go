package batch

import (
	"flag"
	"os"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "6")
	os.Exit(m.Run())
}

func TestResaved(t *testing.T) {
	t.Parallel()
	for pair, same := range map[[2]string]bool{
		{"007", "7"}: true, {"1.200,50", "1200,5"}: true, {"R$ 120,00", "120"}: true, {"2026-01-02", "02/01/2026"}: true, {"true", "TRUE"}: true,
		{"120", "12"}: false, {"1,2", "12"}: false, {"-1", "1"}: false, {"1.01", "101"}: false, {"02/01/2026", "01/02/2026"}: false, {"Ana", "ana"}: false,
	} {
		if (normalize(pair[0]) == normalize(pair[1])) != same {
			t.Errorf("%q alike: want %v", pair, same)
		}
	}
}

// However the rows are shuffled, each entry that may exist on the server holds back exactly one of its twins.
func TestMatchNeverFreesARowThatWasSent(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "07", "7"}), 1, 12).Draw(t, "rows")
		itemsOf := func(values []string) (items []*Item) {
			for i, value := range values {
				items = append(items, &Item{Row: i + 2})
				items[i].identify([][2]string{{"x", value}})
			}
			return items
		}
		var entries []*entry
		sent := map[string]int{}
		for _, item := range itemsOf(values) {
			status := rapid.SampledFrom([]Status{Done, Failed, Unknown, Partial, Pending}).Draw(t, "status")
			if entries = append(entries, &entry{Row: item.Row, Key: item.key, Loose: item.loose, Status: status}); status.mayExist() {
				sent[item.key]++
			}
		}
		items := itemsOf(rapid.Permutation(append(values, "a", "c")).Draw(t, "edited"))
		gone, respelled := match(items, entries)
		for _, item := range items {
			if item.status().mayExist() {
				sent[item.key]--
			}
		}
		for key, left := range sent {
			if left != 0 || len(gone) > 0 || respelled > 0 {
				t.Fatalf("%s is off by %d; %d gone, %d respelled", key, left, len(gone), respelled)
			}
		}
	})
}
