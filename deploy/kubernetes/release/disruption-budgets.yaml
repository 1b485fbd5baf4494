apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: gateway}
spec: {maxUnavailable: 1, selector: {matchLabels: {role: gateway}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: featurizer}
spec: {maxUnavailable: 1, selector: {matchLabels: {role: featurizer}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: pdd}
spec: {maxUnavailable: 1, selector: {matchLabels: {role: pdd}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: multirescnn}
spec: {maxUnavailable: 1, selector: {matchLabels: {role: multirescnn}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: explainer}
spec: {maxUnavailable: 1, selector: {matchLabels: {role: explainer}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: worker}
spec: {maxUnavailable: 1, selector: {matchLabels: {role: worker}}}
