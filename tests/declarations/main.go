// Command declarations prints what the Python tests need to know of each module in modules.All, as JSON.
package main

import (
	"encoding/json"
	"log"
	"os"

	"github.com/ansiblego/ansible-go-aws/modules"
)

func main() {
	declarations := map[string]any{}
	for _, module := range modules.All {
		names := module.Names()
		description, err := module.Describe()
		if err != nil {
			log.Fatalf("%s: %v", names.Name, err)
		}
		declarations[names.Name] = map[string]any{
			"names":       append([]string{names.Name}, names.Aliases...),
			"replaces":    append([]string{}, names.Replaces...),
			"permissions": append([]string{}, description.Permissions...),
			"writes":      description.Writes,
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(declarations); err != nil {
		log.Fatal(err)
	}
}
