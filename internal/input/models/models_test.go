package models

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"talkerd/internal/rig/testrig"
)

func TestAFileIsKeptOnlyIfItIsThePinnedOne(t *testing.T) {
	const weights = "the weights"
	requests := 0
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests++
		bodies := map[string]string{"/right": weights, "/cut": weights[:4], "/longer": weights + "and more"}
		if body, ok := bodies[r.URL.Path]; ok {
			fmt.Fprint(w, body)
		} else {
			http.NotFound(w, r)
		}
	}))
	defer hub.Close()
	folder := filepath.Join(t.TempDir(), "models")
	fetch := func(path string) (string, error) {
		file := File{URL: hub.URL + path, Name: "model", Size: int64(len(weights)), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(weights)))}
		return file.Fetch(t.Context(), folder, io.Discard)
	}
	for path, cause := range map[string]string{"/cut": "SHA-256", "/longer": "SHA-256", "/gone": "404"} {
		_, err := fetch(path)
		if left, _ := os.ReadDir(folder); err == nil || !strings.Contains(err.Error(), cause) || len(left) > 0 {
			t.Errorf("%s gives %v, and leaves %v", path, err, left)
		}
	}
	for range 2 {
		path, err := fetch("/right")
		if got, _ := os.ReadFile(path); err != nil || string(got) != weights || requests != 4 {
			t.Errorf("the right file gives %q and %v, after %d requests", got, err, requests)
		}
	}
}

func TestTheBuiltInModelServesOnlyWhereNoFileIs(t *testing.T) {
	folder := t.TempDir()
	for _, empty := range []string{"", folder, filepath.Join(folder, "missing")} {
		if model, err := Load(empty); err != nil || model.Name() != "builtin" {
			t.Errorf("%q gives %v, %v", empty, model, err)
		}
	}
	if err := os.WriteFile(filepath.Join(folder, Published.Name), []byte("half a download"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(folder); err == nil || !strings.Contains(err.Error(), Published.Name) {
		t.Errorf("a damaged file gives %v", err)
	}
}

func TestThePublishedModelIsUsedOnceItIsThere(t *testing.T) {
	if model, err := Load(testrig.PublishedModel(t)); err != nil || model.Name() != "campplus" {
		t.Errorf("it gives %v", err)
	}
}
