package awsx

// NilIfEmpty returns nil for an empty text. AWS sends either for a field that is not set.
func NilIfEmpty(text *string) *string {
	if text == nil || *text == "" {
		return nil
	}
	return text
}
