"""The one door for arrays and tensors. They are known by their methods, so that no library is imported here."""

from typing import Any

from prover.model.errors import InputError, require


def as_array(x: Any) -> Any:
    """An array or a tensor as a plain NumPy array of the same values. Anything else is left as it is."""
    if hasattr(x, "detach"):
        try:  # NumPy has no bfloat16, and float32 holds it exactly
            x = (x.float() if x.is_floating_point() and x.element_size() < 4 else x).numpy(force=True)
        except (TypeError, RuntimeError) as error:
            reason = str(error).partition("\n")[0][:100]
            raise InputError(f"cannot read the tensor: {reason}") from None
    require(not hasattr(x, "toarray"), "the array is sparse; pass its toarray()")
    if not (hasattr(x, "dtype") and hasattr(x, "__array__")):
        return x
    array = x.__array__()
    # Objects and text are judged one by one, later.
    if not (array.dtype.kind in "OU" or (array.dtype.kind in "biuf" and array.itemsize <= 8)):
        raise InputError(f"the array holds {array.dtype}, not real numbers of up to 64 bits")
    require(not (hasattr(x, "filled") and x.mask.any()), "the array has masked entries; pass its filled(value)")
    return array
