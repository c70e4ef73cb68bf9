package servertext

import "strings"

// IsControlColumn reports whether a card's cell, with or without its ___N suffix, is one that the
// server keeps for itself. Their letter case varies from form to form, and a write must not send them.
func IsControlColumn(cell string) bool {
	name, _, _ := strings.Cut(strings.ToLower(cell), "___")
	switch name {
	case "cardid", "companyid", "documentid", "masterid", "tableid", "version":
		return true
	}
	return IsAnonymizationColumn(name)
}

// IsAnonymizationColumn reports the two control columns that the server lists among a card's own fields.
func IsAnonymizationColumn(cell string) bool {
	name, _, _ := strings.Cut(cell, "___")
	return strings.EqualFold(name, "anonymization_date") || strings.EqualFold(name, "anonymization_user_id")
}
