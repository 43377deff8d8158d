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

// keychain looks for a login in every credentials file of Docker and Podman.
// go-containerregistry's default keychain stops at the first file that exists,
// which hides "podman login" on any machine that also has Docker.
type keychain struct {
	secrets *redactor
	mutex   sync.Mutex
	// cache holds the login for each repository, so that a credential helper is not run for every request.
	cache map[string]authn.Authenticator
}

// Resolve implements [authn.Keychain].
func (k *keychain) Resolve(target authn.Resource) (authn.Authenticator, error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if login, ok := k.cache[target.String()]; ok {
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
	if k.cache == nil {
		k.cache = map[string]authn.Authenticator{}
	}
	k.cache[target.String()] = login
	return login, nil
}

// loginFiles returns the credentials files in the order of their precedence. A path that is not configured is "".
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

// loginIn returns the login that one file, or the credential helper that it names, has for a repository.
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
		// The parser's error is left out, because it may quote a credential.
		return authn.AuthConfig{}, fmt.Errorf("%s is not a valid credentials file", path)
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

// keyFor returns the key under which a file has the login for a repository. It takes the
// longest match, because Podman can store a login for a single namespace of a registry.
func keyFor(file *configfile.ConfigFile, target authn.Resource) string {
	key, host := target.String(), target.RegistryStr()
	if host == name.DefaultRegistry {
		// Podman calls Docker Hub docker.io, and Docker has a special key for it.
		key = strings.TrimPrefix(key, "index.")
		host = authn.DefaultAuthKey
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
