package readiness_test

import (
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/pkg/readiness"
)

func ExampleJudge() {
	var database unstructured.Unstructured
	err := database.UnmarshalJSON([]byte(`{
		"apiVersion": "example.io/v1", "kind": "Database",
		"status": {"conditions": [
			{"type": "Ready", "status": "False", "reason": "ProvisioningFailed", "message": "no capacity in zone b"}
		]}
	}`))
	if err != nil {
		log.Fatal(err)
	}
	verdict := readiness.Judge(&database, readiness.Related{})
	fmt.Println(verdict.State, verdict.Reason, verdict.MayHeal)
	fmt.Println(verdict.Message)
	// Output:
	// Failed ProvisioningFailed true
	// Ready is False: no capacity in zone b
}

func ExampleJudge_rootCause() {
	var set unstructured.Unstructured
	err := set.UnmarshalJSON([]byte(`{"apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": {"uid": "42"}}`))
	if err != nil {
		log.Fatal(err)
	}
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "web-x7k2p", OwnerReferences: []metav1.OwnerReference{{UID: "42"}}},
		Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{
			Name:  "app",
			State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled"}},
		}}},
	}
	verdict := readiness.Judge(&set, readiness.Related{Pods: []*corev1.Pod{pod}})
	fmt.Println(verdict.Message)
	fmt.Println("kubectl logs", verdict.Culprit.Pod, "-c", verdict.Culprit.Container)
	// Output:
	// pod web-x7k2p, container app: CrashLoopBackOff: exit code 137 (OOMKilled)
	// kubectl logs web-x7k2p -c app
}

func ExampleNew() {
	evaluator, err := readiness.New(readiness.Rule{Group: "example.io", Kind: "Queue", Ready: "self.status.brokers >= 3"})
	if err != nil {
		log.Fatal(err)
	}
	queue := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.io/v1", "kind": "Queue"}}
	fmt.Println(evaluator.Judge(queue, readiness.Related{}).Message)

	queue.Object["status"] = map[string]any{"brokers": int64(3)}
	fmt.Println(evaluator.Judge(queue, readiness.Related{}).State)
	// Output:
	// the ready rule is not true yet (no such field: status): self.status.brokers >= 3
	// Ready
}

func ExampleCheckExpression() {
	fmt.Println(readiness.CheckExpression("size(self.status.endpoints)"))
	// Output: the result is of type int, not bool
}
