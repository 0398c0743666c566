package ansiblemod

import (
	"reflect"
)

func describeFields(t reflect.Type) map[string]ReturnDoc {
	docs := map[string]ReturnDoc{}
	if t.Kind() != reflect.Struct {
		return docs
	}
	for _, f := range fieldsOf(t) {
		docs[f.key] = describeField(f)
	}
	return docs
}

func describeField(f resultField) ReturnDoc {
	t := indirect(f.Type)
	doc := ReturnDoc{Description: f.Tag.Get("doc"), Type: returnType(t), Returned: whenReturned(f)}
	if doc.Type == "list" {
		t = indirect(t.Elem())
		doc.Elements = returnType(t)
	}
	if doc.Description == "" {
		// A field without a doc tag comes from an API client, whose own docs describe what is inside.
		doc.Description = "The API's " + f.Name + "."
		return doc
	}
	if contains := describeFields(t); len(contains) > 0 {
		doc.Contains = contains
	}
	return doc
}

func whenReturned(f resultField) string {
	if when := f.Tag.Get("returned"); when != "" {
		return when
	}
	if f.omitEmpty {
		return "when set"
	}
	return "success"
}

func returnType(t reflect.Type) string {
	switch t {
	case timeType:
		return "str"
	case rawType:
		return "dict"
	}
	return ansibleType(t)
}
