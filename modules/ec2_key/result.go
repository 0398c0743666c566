package ec2key

import "context"

type result struct {
	Message string   `json:"msg" doc:"What happened, such as key pair created."`
	Key     *keyView `json:"key" doc:"The key pair. It is null after state=absent. When check mode would make one, its id and fingerprint are placeholders."`
}

type keyView struct {
	Name        string            `json:"name" doc:"Name of the pair."`
	ID          string            `json:"id" doc:"Id of the pair."`
	Fingerprint string            `json:"fingerprint" doc:"EC2's fingerprint of the pair."`
	Type        string            `json:"type" doc:"rsa or ed25519."`
	Tags        map[string]string `json:"tags" doc:"The pair's tags."`
	PrivateKey  string            `json:"private_key,omitempty" returned:"when this run generated the pair, without file_name" doc:"The private key, in PEM format. It cannot be had again."`
}

func (k keeper) Result(_ context.Context, before, after *state) (*result, error) {
	r := &result{Message: message(before, after)}
	if after != nil && after.id != "" {
		r.Key = &keyView{
			Name:        k.options.Name,
			ID:          after.id,
			Fingerprint: after.fingerprint,
			Type:        after.keyType,
			Tags:        after.tags,
			PrivateKey:  after.privateKey,
		}
	}
	return r, nil
}

// message gives the texts that playbooks know.
func message(before, after *state) string {
	switch {
	case before == nil && after == nil:
		return "key did not exist"
	case after == nil:
		return "key deleted"
	case before == nil:
		return "key pair created"
	case before.id != after.id:
		return "key pair updated"
	}
	return "key pair already exists"
}

// side is one side of the diff.
type side struct {
	Name        string            `json:"name"`
	Type        string            `json:"type"`
	Tags        map[string]string `json:"tags"`
	PublicKey   string            `json:"public_key,omitempty"`
	Undelivered bool              `json:"private_key_undelivered,omitempty"`
}

func (k keeper) View(s *state) any {
	view := side{Name: k.options.Name, Type: s.keyType, Tags: s.tags, Undelivered: s.undelivered != ""}
	if k.given != nil { // a generated key cannot be predicted
		view.PublicKey = s.public.fingerprint()
	}
	return view
}
