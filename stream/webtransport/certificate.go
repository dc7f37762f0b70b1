package webtransport

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"sync"
	"time"
)

// A browser trusts a certificate by its hash only if it is valid for 14 days at most. These leave
// a day or more on either side for a player whose clock is wrong.
const (
	day             = 24 * time.Hour
	validBefore     = 2 * day
	validAfter      = 11 * day
	renewalInterval = 7 * day
)

// selfSigned is a certificate that is renewed when it is asked for.
type selfSigned struct {
	mu      sync.Mutex
	current *tls.Certificate
	renewAt time.Time
}

func (s *selfSigned) get() (*tls.Certificate, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now().Round(0) // the monotonic clock stops while a laptop sleeps
	if now.Before(s.renewAt) {
		return s.current, nil
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("webtransport: making a key: %w", err)
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "gamewire"},
		NotBefore: now.Add(-validBefore),
		NotAfter:  now.Add(validAfter),
		// Chromium refuses a certificate that has no extension.
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, fmt.Errorf("webtransport: making a certificate: %w", err)
	}
	s.current = &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}
	s.renewAt = now.Add(renewalInterval)
	return s.current, nil
}
