"""The textbook facts that a verdict may use without proof. `Result.assumes` takes only these names."""

FACTS = {
    "pigeonhole": "Fewer than k values cannot include k distinct ones.",
    "uniform continuity": "A continuous function on a compact set is uniformly continuous and bounded.",
    "triangle inequality": "The norm of a sum or an integral is at most the sum or integral of the norms.",
    "Cauchy-Schwarz": "The Cauchy-Schwarz inequality, for sums and integrals.",
    "mean value theorem": "A function whose derivative keeps a sign or a bound is monotone or Lipschitz.",
    "Taylor's theorem": "A smooth function is its Taylor polynomial plus the Lagrange remainder.",
    "dominated convergence": "Limits pass through integrals under an integrable bound.",
    "ODE uniqueness": "An ODE with a locally Lipschitz right side has one solution for each initial value.",
    "comparison principle": "A solution of a differential inequality stays below that of the equation.",
    "Nagumo's theorem": "A closed convex set is invariant if the flow points inwards on its boundary.",
    "variation of constants": "h' = Wh + f with h(0) = 0 has h(t) = the integral of exp(W(t-s)) f(s).",
    "Routh-Hurwitz": "The Routh-Hurwitz test on a characteristic polynomial decides stability.",
    "spectral theorem": "A real symmetric matrix has an orthonormal basis of eigenvectors.",
    "Riesz representation": "A continuous, causal, regular, time-homogeneous linear functional on C_0 is a "
    "convolution with an integrable kernel (Theorem 3.1 of the nonlinear paper).",
    "Airy tail bound": "For x > 0, 0 < Ai(x) <= exp(-2 x^(3/2) / 3) / (2 sqrt(pi) x^(1/4)).",
    "Stirling's formula": "n! is asymptotic to sqrt(2 pi n) (n/e)^n.",
    "IEEE 754": "Each floating-point operation gives its exact result rounded to the nearest, ties to even.",
}
