package registry

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/docker/cli/cli/config/configfile"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
)

// keychain looks in every file of Docker and Podman. go-containerregistry's
// default stops at the first that exists, which hides "podman login" on any
// machine that also has Docker.
type keychain struct {
	secrets *secrets
	mutex   sync.Mutex
	// found spares a credential helper one run for each request.
	found map[string]authn.Authenticator
}

func (k *keychain) Resolve(target authn.Resource) (authn.Authenticator, error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if login, ok := k.found[target.String()]; ok {
		return login, nil
	}
	login := authn.Anonymous
	for _, path := range loginFiles() {
		entry, err := loginIn(path, target)
		if err != nil {
			return nil, err
		}
		if entry != (authn.AuthConfig{}) {
			k.secrets.add(entry.Password, entry.IdentityToken, entry.RegistryToken)
			login = authn.FromConfig(entry)
			break
		}
	}
	if k.found == nil {
		k.found = map[string]authn.Authenticator{}
	}
	k.found[target.String()] = login
	return login, nil
}

func loginFiles() []string {
	under := func(dir, name string) string {
		if dir == "" {
			return ""
		}
		return filepath.Join(dir, name)
	}
	home, _ := os.UserHomeDir() // without one, only the variables count
	return []string{
		os.Getenv("REGISTRY_AUTH_FILE"),
		under(cmp.Or(os.Getenv("DOCKER_CONFIG"), under(home, ".docker")), "config.json"),
		under(os.Getenv("XDG_RUNTIME_DIR"), "containers/auth.json"),
		under(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), under(home, ".config")), "containers/auth.json"),
	}
}

func loginIn(path string, target authn.Resource) (authn.AuthConfig, error) {
	data, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		return authn.AuthConfig{}, nil
	}
	if err != nil {
		return authn.AuthConfig{}, err
	}
	file := configfile.New(path)
	if file.LoadFromReader(bytes.NewReader(data)) != nil {
		// The cause would quote the file.
		return authn.AuthConfig{}, fmt.Errorf("%s is not a valid file of logins", path)
	}
	entry, err := file.GetAuthConfig(keyFor(file, target))
	if err != nil {
		return authn.AuthConfig{}, fmt.Errorf("the credential helper named in %s failed: %w", path, err)
	}
	return authn.AuthConfig{
		Username: entry.Username, Password: entry.Password,
		IdentityToken: entry.IdentityToken, RegistryToken: entry.RegistryToken,
	}, nil
}

// keyFor picks the longest match, as Podman keeps logins for single namespaces too.
func keyFor(file *configfile.ConfigFile, target authn.Resource) string {
	key, host := target.String(), target.RegistryStr()
	if host == name.DefaultRegistry {
		key, host = strings.TrimPrefix(key, "index."), authn.DefaultAuthKey
	}
	for {
		if file.AuthConfigs[key].Password != "" {
			return key
		}
		slash := strings.LastIndexByte(key, '/')
		if slash < 0 {
			return host
		}
		key = key[:slash]
	}
}
