"""The symbols of factorization machines."""

from fmtheory.notation import Array, Index, Scalar, Size

n = Size("n")  # features
k = Size("k")  # factors
i, j, l, m = (Index(name, n) for name in "ijlm")
t, f = Index("t", k), Index("f", k)

x = Array("x", n)  # the features of one example
w0 = Scalar("w_0")
w = Array("w", n)  # the linear weights w_i
W = Array("w", n, n, symmetric=True)  # the pair weights w_ij
v = Array("v", n, k)  # v[i] is the factor vector of feature i
