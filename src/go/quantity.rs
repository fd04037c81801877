//! Kubernetes' `resource.Quantity`.
