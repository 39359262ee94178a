package kube

import (
	"context"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Identity returns who the cluster takes the caller for.
func (c *Connection) Identity(ctx context.Context) (authenticationv1.UserInfo, error) {
	review, err := c.authentication.SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		return authenticationv1.UserInfo{}, fmt.Errorf("asking the cluster who you are: %w", err)
	}
	return review.Status.UserInfo, nil
}

// Denied reports whether the cluster says that the caller lacks a right.
func (c *Connection) Denied(ctx context.Context, right authorizationv1.ResourceAttributes) bool {
	review, err := c.authorization.SelfSubjectAccessReviews().Create(ctx,
		&authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &right}}, metav1.CreateOptions{})
	return err == nil && !review.Status.Allowed
}
