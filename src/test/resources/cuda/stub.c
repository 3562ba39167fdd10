// Stands in for NVIDIA's driver and for the libraries of the CUDA release RELEASE. It computes nothing, and fails when told to.
//
// STUB_CARDS lists each card's architecture. One with an "m" after it is a MIG instance, and one with an "x" cannot be opened.
// STUB_FAULTS names a file whose lines are a pattern of function names and the result that those functions then return.
// With a result of -1 they wait until the file changes.
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TEXT(macro) SPELT(macro)
#define SPELT(token) #token

enum { CLOCK = 13, MULTIPROCESSORS = 16, MEMORY_CLOCK = 36, BUS_BITS = 37, CACHE_BYTES = 38, THREADS = 39 };
enum { MAJOR = 75, MINOR = 76, ALL_SHARED_BYTES = 81, REGISTERS = 82, DOUBLE_RATIO = 87, SHARED_BYTES = 97 };
enum { DEVICE_UNAVAILABLE = 46, BUILTINS_FAILED = 7 };

static int listed(const char* function) {
    char pattern[64];
    int result, found = 0;
    FILE* file = fopen(getenv("STUB_FAULTS"), "r");
    while (!found && fscanf(file, "%63s %d", pattern, &result) == 2) {
        found = fnmatch(pattern, function, 0) == 0 ? result : 0;
    }
    fclose(file);
    return found;
}

static int fault(const char* function) {
    int result;
    while ((result = listed(function)) < 0) {
        usleep(10000);
    }
    return result;
}

// The card's entry in STUB_CARDS, or null past the last.
static const char* card(int ordinal) {
    const char* entry = getenv("STUB_CARDS");
    for (; entry && ordinal > 0; ordinal--) {
        entry = strchr(entry, ',');
        entry = entry ? entry + 1 : NULL;
    }
    return entry;
}

static char mark(int ordinal) {
    return card(ordinal)[strspn(card(ordinal), "0123456789")];
}

#define DOES(name, parameters, effect) int name parameters { effect; return fault(#name); }
#define IDLE(name) DOES(name, (void), )
#define GIVES(name, type, value) DOES(name, (type* out), *out = value)
#define HANDLE(name) GIVES(name, long, 1)
#define PROPERTY(name) DOES(name, (int part, int* out), *out = part == 0 ? RELEASE : 0)
#define REAL(library, name) IDLE(library##S##name) IDLE(library##D##name)
#define COMPLEX(library, name) IDLE(library##C##name) IDLE(library##Z##name)
#define EACH(library, name) REAL(library, name) COMPLEX(library, name)

IDLE(cuInit)
GIVES(cuDriverGetVersion, int, 13000)
DOES(cuDeviceGetCount, (int* count), for (*count = 0; card(*count);) ++*count)
DOES(cuDeviceGet, (int* device, int ordinal), *device = ordinal)
DOES(cuDeviceGetName, (char* name), strcpy(name, "Stub"))
GIVES(cuDeviceTotalMem_v2, long, 1L << 30)
DOES(cuMemGetInfo_v2, (long* free, long* total), *free = *total = 1L << 30)
DOES(cuDeviceGetUuid, (char* uuid, int device), memset(uuid, 0x11 * device, 16))
DOES(cuDeviceGetUuid_v2, (char* uuid, int device), memset(uuid, mark(device) == 'm' ? 0xab : 0x11 * device, 16))

int cuDeviceGetAttribute(int* value, int attribute, int device) {
    switch (attribute) {
        case MAJOR: *value = atoi(card(device)) / 10; break;
        case MINOR: *value = atoi(card(device)) % 10; break;
        case MULTIPROCESSORS: *value = 80; break;
        case SHARED_BYTES:
        case ALL_SHARED_BYTES: *value = 96 << 10; break;
        case CLOCK:
        case MEMORY_CLOCK: *value = 1000000; break;
        case BUS_BITS: *value = 4096; break;
        case CACHE_BYTES: *value = 6 << 20; break;
        case THREADS: *value = 2048; break;
        case REGISTERS: *value = 65536; break;
        case DOUBLE_RATIO: *value = 2; break;
    }
    return 0;
}

int cuDevicePrimaryCtxRetain(long* context, int device) {
    *context = 1;
    return mark(device) == 'x' ? DEVICE_UNAVAILABLE : 0;
}

DOES(cuMemAlloc_v2, (void** address, long size), *address = malloc(size))
DOES(cuMemHostAlloc, (void** address, long size), *address = aligned_alloc(4096, size))
DOES(cuMemFree_v2, (void* address), free(address))
DOES(cuMemFreeHost, (void* address), free(address))
DOES(cuCtxGetStreamPriorityRange, (int* least, int* greatest), *least = *greatest = 0)
GIVES(cuFuncGetAttribute, int, 0)
GIVES(cuEventElapsedTime, float, 0)
HANDLE(cuStreamCreateWithPriority) HANDLE(cuEventCreate) HANDLE(cuModuleLoadData) HANDLE(cuModuleGetFunction)
IDLE(cuCtxSetCurrent) IDLE(cuDevicePrimaryCtxRelease_v2) IDLE(cuFuncSetAttribute) IDLE(cuModuleUnload) IDLE(cuLaunchKernel)
IDLE(cuEventRecord) IDLE(cuEventRecordWithFlags) IDLE(cuEventQuery) IDLE(cuEventSynchronize) IDLE(cuEventDestroy_v2)
IDLE(cuStreamSynchronize) IDLE(cuStreamQuery) IDLE(cuStreamDestroy_v2) IDLE(cuStreamBeginCapture_v2) IDLE(cuStreamEndCapture)
IDLE(cuGraphInstantiateWithFlags) IDLE(cuGraphLaunch) IDLE(cuGraphDestroy) IDLE(cuGraphExecDestroy)
IDLE(cuMemcpyHtoD_v2) IDLE(cuMemcpyDtoH_v2) IDLE(cuMemcpyHtoDAsync_v2) IDLE(cuMemcpyDtoDAsync_v2) IDLE(cuMemsetD8Async)
DOES(cuMemcpyDtoHAsync_v2, (void* host, long device, long size), memset(host, 0, size))

PROPERTY(cublasGetProperty) HANDLE(cublasCreate_v2) IDLE(cublasDestroy_v2) IDLE(cublasSetStream_v2) IDLE(cublasSetWorkspace_v2)
IDLE(cublasSetMathMode) IDLE(cublasGemmStridedBatchedEx) IDLE(cublasSgemm_v2)
EACH(cublas, trsm_v2)

PROPERTY(cufftGetProperty) GIVES(cufftCreate, int, 1) IDLE(cufftDestroy) IDLE(cufftSetAutoAllocation) IDLE(cufftMakePlanMany64)
IDLE(cufftSetStream) IDLE(cufftSetWorkArea) IDLE(cufftXtExec)

PROPERTY(cusolverGetProperty) HANDLE(cusolverDnCreate) IDLE(cusolverDnDestroy) IDLE(cusolverDnSetStream)
HANDLE(cusolverDnCreateParams) IDLE(cusolverDnDestroyParams)
EACH(cusolverDn, getrf) EACH(cusolverDn, getrf_bufferSize) EACH(cusolverDn, getrs)
EACH(cusolverDn, potrf) EACH(cusolverDn, potrf_bufferSize) EACH(cusolverDn, potrfBatched)
EACH(cusolverDn, geqrf) EACH(cusolverDn, geqrf_bufferSize) EACH(cusolverDn, gesvd) EACH(cusolverDn, gesvd_bufferSize)
REAL(cusolverDn, orgqr) REAL(cusolverDn, orgqr_bufferSize) COMPLEX(cusolverDn, ungqr) COMPLEX(cusolverDn, ungqr_bufferSize)

static const int ARCHITECTURES[] = {RELEASE == 12 ? 61 : 75, RELEASE == 12 ? 70 : 80, 90};
static const char LOG[] = "failed to open libnvrtc-builtins";

DOES(nvrtcVersion, (int* major, int* minor), *major = RELEASE; *minor = 0)
GIVES(nvrtcGetNumSupportedArchs, int, sizeof ARCHITECTURES / sizeof(int))
DOES(nvrtcGetSupportedArchs, (int* list), memcpy(list, ARCHITECTURES, sizeof ARCHITECTURES))
HANDLE(nvrtcCreateProgram) IDLE(nvrtcDestroyProgram) IDLE(nvrtcAddNameExpression) IDLE(nvrtcGetCUBIN)
DOES(nvrtcGetCUBINSize, (long program, long* size), *size = 8)
DOES(nvrtcGetProgramLogSize, (long program, long* size), *size = sizeof LOG)
DOES(nvrtcGetProgramLog, (long program, char* log), strcpy(log, LOG))
DOES(nvrtcGetLoweredName, (long program, const char* expression, const char** name), *name = "kernel")

// As the real one does, it asks the system's loader for its builtins by name.
int nvrtcCompileProgram(void) {
    return dlopen("libnvrtc-builtins.so." TEXT(RELEASE) ".0", RTLD_LAZY) ? fault(__func__) : BUILTINS_FAILED;
}
