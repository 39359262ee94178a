package kube

import (
	"context"
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
)

// Impersonate returns a connection that impersonates a ServiceAccount. It reuses the TCP connections and the discovery client of c.
func (c *Connection) Impersonate(account types.NamespacedName) (*Connection, error) {
	user := "system:serviceaccount:" + account.Namespace + ":" + account.Name
	derived := *c
	derived.impersonated = user
	derived.config = rest.CopyConfig(c.config)
	derived.config.Impersonate = rest.ImpersonationConfig{UserName: user}
	derived.client = &http.Client{
		Timeout:   c.client.Timeout,
		Transport: transport.NewImpersonatingRoundTripper(transport.ImpersonationConfig{UserName: user}, c.client.Transport),
	}
	err := derived.buildClients()
	derived.Discovery = c.Discovery
	return &derived, err
}

// MissingServiceAccountError means that a ServiceAccount does not exist.
type MissingServiceAccountError types.NamespacedName

func (e MissingServiceAccountError) Error() string {
	return fmt.Sprintf("namespace %s has no ServiceAccount called %s", e.Namespace, e.Name)
}

// CheckServiceAccount returns a MissingServiceAccountError if the account does not exist. The API server allows impersonating
// such an account, with the permissions of any RoleBinding that names it.
func (c *Connection) CheckServiceAccount(ctx context.Context, account types.NamespacedName) error {
	accounts := c.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("serviceaccounts")).Namespace(account.Namespace)
	_, err := accounts.Get(ctx, account.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return MissingServiceAccountError(account)
	}
	return err
}
