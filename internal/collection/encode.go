package collection

import (
	"bytes"
	"encoding/json"

	"go.yaml.in/yaml/v3"
)

type object = map[string]any

// toJSON and toYAML take only plain data, which cannot fail to encode.
func toJSON(value any) []byte {
	data, err := json.MarshalIndent(value, "", "  ")
	must(err)
	return append(data, '\n')
}

// toYAML goes by way of JSON, so that a struct's json tags name its keys.
func toYAML(value any) []byte {
	var plain any
	must(yaml.Unmarshal(toJSON(value), &plain))
	out := new(bytes.Buffer)
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	must(encoder.Encode(plain))
	must(encoder.Close())
	return out.Bytes()
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
