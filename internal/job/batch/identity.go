package batch

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-fluig/go-fluig/internal/files/table"
)

func digest(values ...any) string {
	data, _ := json.Marshal(values) // arguments and cells always encode
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}

// identify gives the item a key from its cells that are not blank, whatever their
// order, and a loose one that also survives Excel opening and saving a CSV file.
func (item *Item) identify(cells [][2]string) {
	var exact, loose []string
	for _, cell := range cells {
		if !table.IsBlank(cell[1]) {
			exact, loose = append(exact, cell[0]+"\x00"+cell[1]), append(loose, cell[0]+"\x00"+normalize(cell[1]))
		}
	}
	slices.Sort(exact)
	slices.Sort(loose)
	item.key, item.loose = digest(exact), digest(loose)
}

var brazilianNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\+|(-))?(?:R\$ ?)?(\d{1,3}(?:\.\d{3})+|\d+)(?:,(\d+))?$`)
})

// normalize makes values equal when Excel only reformatted them, such as 007 and 7, or 120,00 and 120.
func normalize(value string) string {
	value = strings.Join(strings.Fields(value), " ")
	if parts := brazilianNumber().FindStringSubmatch(value); parts != nil {
		return parts[1] + strings.TrimLeft(strings.ReplaceAll(parts[2], ".", ""), "0") + "," + strings.TrimRight(parts[3], "0")
	}
	if value != "" && value[0] >= '0' && value[0] <= '9' {
		for _, layout := range []string{time.DateOnly, "2/1/2006", "2/1/06"} {
			if day, err := time.Parse(layout, value); err == nil {
				return day.Format(time.DateOnly)
			}
		}
	}
	if strings.EqualFold(value, "true") || strings.EqualFold(value, "false") {
		return strings.ToLower(value)
	}
	return value
}

// match pairs each item with at most one entry, so identical rows count as separate
// items. Entries that may exist on the server are paired first. It returns those of
// them that got no item, and how many matched only by the loose key.
func match(items []*Item, entries []*entry) (gone []*entry, reformatted int) {
	type place struct {
		key string
		row int
	}
	pair := func(entries []*entry, placeOf func(key, loose string, row int) place) (left []*entry) {
		free := map[place][]*Item{}
		for _, item := range items {
			if item.entry == nil {
				at := placeOf(item.key, item.loose, item.Row)
				free[at] = append(free[at], item)
			}
		}
		for _, e := range entries {
			if at := placeOf(e.Key, e.Loose, e.Row); len(free[at]) > 0 {
				free[at][0].entry, free[at] = e, free[at][1:]
			} else {
				left = append(left, e)
			}
		}
		return left
	}
	inPlace := func(key, _ string, row int) place { return place{key, row} }
	moved := func(key, _ string, _ int) place { return place{key, 0} }
	var sent, unsent []*entry
	for _, e := range entries {
		if e.Status.mayExist() {
			sent = append(sent, e)
		} else {
			unsent = append(unsent, e)
		}
	}
	sent = pair(pair(sent, inPlace), moved)
	gone = pair(sent, func(_, loose string, row int) place { return place{loose, row} })
	gone = pair(gone, func(_, loose string, _ int) place { return place{loose, 0} })
	pair(pair(unsent, inPlace), moved)
	return gone, len(sent) - len(gone)
}
