package httpserve

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// bearerToken returns NOTES_TOKEN, or else the user's stored token.
func bearerToken() (string, error) {
	if token := strings.TrimSpace(os.Getenv("NOTES_TOKEN")); token != "" {
		return token, checkToken("NOTES_TOKEN", token)
	}
	token, err := storedToken()
	if err != nil {
		return "", fmt.Errorf("NOTES_TOKEN is not set, and the stored token cannot be used: %w", err)
	}
	return token, nil
}

// storedToken reads ~/.notes-mcp/token, which it makes the first time. The lock
// gives a server and a config command that start together the same token.
func storedToken() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(home, ".notes-mcp", "token")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := lockedfile.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	// Windows has no such bits; there the home folder's own rights hold.
	if runtime.GOOS != "windows" && info.Mode()&0o077 != 0 {
		return "", fmt.Errorf("%s is open to other users: delete it to get a new token, or set its mode to 600", path)
	}
	data, err := io.ReadAll(file)
	if err != nil {
		return "", err
	}
	if token := strings.TrimSpace(string(data)); token != "" {
		return token, checkToken(path, token)
	}
	token := rand.Text()
	if _, err := file.WriteString(token + "\n"); err != nil {
		return "", err
	}
	return token, file.Sync()
}

// checkToken refuses a token that no client could send.
func checkToken(source, token string) error {
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fmt.Errorf("%s must hold one word of plain ASCII, with no space, line break or byte order mark", source)
	}
	return nil
}
