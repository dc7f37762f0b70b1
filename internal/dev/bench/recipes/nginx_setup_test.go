//go:build interop && linux

package recipes

import (
	"crypto/tls"
	"crypto/x509"
	_ "embed"
	"encoding/pem"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

const patience = 20 * time.Second

//go:embed nginx.conf
var nginxConf string

// TestMain runs the tests again in a network namespace that has only a loopback device. There
// nginx can use the manual's own ports, and players can have public addresses, which
// MaxConnsPerAddress does not exempt. It needs root.
func TestMain(m *testing.M) {
	const inside = "GAMEWIRE_IN_NAMESPACE"
	if os.Getenv(inside) != "" {
		os.Exit(m.Run())
	}
	script := fmt.Sprintf(`ip link set lo up && ip address add %s dev lo && ip address add %s dev lo && exec "$@"`, ada, bob)
	again := exec.Command("sh", append([]string{"-c", script, "sh"}, os.Args...)...)
	again.Env = append(os.Environ(), inside+"=1", "no_proxy=*", "NO_PROXY=*")
	again.Stdout, again.Stderr = os.Stdout, os.Stderr
	again.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if err := again.Run(); err != nil {
		log.Fatalf("the tests, which need root, iproute2 and nginx, failed in their network namespace: %v", err)
	}
}

// nginx is a process that runs with the manual's configuration.
type nginx struct {
	process *os.Process
	trust   *tls.Config
}

func startNginx(t *testing.T) *nginx {
	https := httptest.NewTLSServer(nil) // for its certificate
	https.Close()
	certificate := https.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	wiretest.NoError(t, err)
	folder := t.TempDir()
	const preamble = "load_module /usr/lib/nginx/modules/ngx_stream_module.so; daemon off; pid nginx.pid; error_log stderr;\n"
	for name, content := range map[string][]byte{
		"cert.pem":   pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}),
		"key.pem":    pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		"nginx.conf": []byte(preamble + strings.Replace(nginxConf, "http {", "http { access_log off;", 1)),
	} {
		wiretest.NoError(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}

	command := exec.Command("nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr")
	command.Stderr = t.Output()
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	wiretest.NoError(t, command.Start())
	t.Cleanup(func() {
		command.Process.Signal(syscall.SIGTERM)
		command.Wait()
	})
	roots := https.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	n := &nginx{command.Process, &tls.Config{RootCAs: roots, ServerName: "example.com"}}
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		conn, err := tls.DialWithDialer(&net.Dialer{Timeout: patience}, "tcp", "127.0.0.1:443", n.trust)
		if err == nil {
			conn.Close()
			return n
		}
		if time.Since(start) > patience {
			t.Fatal(err)
		}
	}
}

// reload does what "nginx -s reload" does.
func (n *nginx) reload(t *testing.T) { wiretest.NoError(t, n.process.Signal(syscall.SIGHUP)) }
