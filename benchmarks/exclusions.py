"""Public functions that the suite leaves out, each with its reason.

Functions that fall back to host NumPy are not listed: `mxbench coverage` asks the build for them.
"""

NOT_AN_OPERATOR = "not an operator"


def _all(reason: str, paths: str) -> dict[str, str]:
    return dict.fromkeys(paths.split(), reason)


EXCLUDED: dict[str, str] = {
    **_all(
        f"{NOT_AN_OPERATOR}: reads or writes files",
        """nd.load nd.load_frombuffer nd.save np.genfromtxt npx.load npx.save npx.savez
        npx.image.imread""",
    ),
    **_all(
        f"{NOT_AN_OPERATOR}: shares memory with another library",
        """nd.from_dlpack nd.from_numpy nd.to_dlpack_for_read nd.to_dlpack_for_write np.from_dlpack
        npx.from_dlpack npx.from_numpy npx.to_dlpack_for_read npx.to_dlpack_for_write""",
    ),
    **_all(
        f"{NOT_AN_OPERATOR}: reads or sets the state of the process",
        """nd.waitall nd.contrib.current_context nd.contrib.current_device
        nd.random.current_context nd.sparse.current_context nd.sparse.current_device
        np.random.seed np.set_printoptions npx.cpu npx.cpu_pinned npx.current_context
        npx.current_device npx.get_cuda_compute_capability npx.gpu npx.gpu_memory_info
        npx.image.is_np_array npx.is_np_array npx.is_np_default_dtype npx.is_np_shape npx.num_gpus
        npx.random.seed npx.reset_np npx.seed npx.set_np npx.set_np_default_dtype npx.waitall""",
    ),
    **_all(
        f"{NOT_AN_OPERATOR}: a Python helper that runs no kernel",
        """nd.dtype_mx_to_np nd.dtype_np_to_mx nd.get_dtype_name nd.get_dtype_type nd.is_mx_dtype
        nd.get_indexing_dispatch_code nd.get_oshape_of_gather_nd_op
        nd.indexing_key_expand_implicit_axes nd.sparse.c_array_buf nd.sparse.check_call
        nd.sparse.dtype_mx_to_np nd.sparse.dtype_np_to_mx nd.sparse.gs_retain
        nd.sparse.py_sum np.can_cast np.finfo np.iinfo np.result_type np.shape np.linalg.reduce
        np.linalg.wrap_data_api_linalg_func np.random.wrap_ctx_to_device_func npx.check_call
        npx.random.wrap_ctx_to_device_func npx.image.CreateAugmenter npx.image.CreateDetAugmenter
        npx.image.CreateMultiRandCropAugmenter npx.image.scale_down npx.classproperty
        npx.with_metaclass""",
    ),
    "nd.imdecode": "deprecated, and decodes no image: nd._internal._cvimdecode is timed instead",
    "npx.image.copyMakeBorder": "refuses mx.np arrays: timed as nd._internal._cvcopyMakeBorder",
    **_all("GPU only", "nd.contrib.count_sketch nd.contrib.fft nd.contrib.ifft"),
    **_all(
        "a gradient kernel whose Python function passes it no inputs; timed as its operator's "
        "backward pass",
        "nd.contrib.backward_hawkesll nd.contrib.backward_index_copy nd.contrib.backward_quadratic",
    ),
    **_all(
        "only for mx.sym: its mx.nd function has no argument for the auxiliary states it needs",
        "nd.BatchNorm_v1 nd.IdentityAttachKLSparseReg",
    ),
}
