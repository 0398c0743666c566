package collection

import "github.com/ansiblego/ansible-go-aws/internal/catalog"

// addManifest writes what `ansible-galaxy collection build` would, so that packaging needs no Ansible.
func addManifest(tree Tree) {
	entries := []object{directoryEntry(".")}
	for _, dir := range tree.Directories() {
		entries = append(entries, directoryEntry(dir))
	}
	for _, name := range tree.Paths() {
		entries = append(entries, fileEntry(name, tree[name].Data))
	}
	listing := toJSON(object{"files": entries, "format": 1})
	tree["FILES.json"] = File{Data: listing}
	tree["MANIFEST.json"] = File{Data: toJSON(object{
		"format":             1,
		"file_manifest_file": fileEntry("FILES.json", listing),
		"collection_info": object{
			"namespace":    catalog.Namespace,
			"name":         catalog.Name,
			"version":      catalog.Version,
			"description":  "Modules for AWS Auto Scaling fleets, written in Go",
			"authors":      []string{authors},
			"readme":       "README.md",
			"tags":         []string{"aws", "cloud"},
			"dependencies": object{},
			"license":      []string{},
		},
	})}
}

func directoryEntry(name string) object {
	return object{"name": name, "ftype": "dir", "chksum_type": nil, "chksum_sha256": nil, "format": 1}
}

func fileEntry(name string, data []byte) object {
	return object{"name": name, "ftype": "file", "chksum_type": "sha256", "chksum_sha256": Checksum(data), "format": 1}
}
