// A pretended Tiger Lake card, for LD_PRELOAD. Mesa's Intel driver compiles shaders only once it has found a card and its kernel
// driver has answered some questions. This answers them, and touches no real device.
#define _GNU_SOURCE
#include <errno.h>
#include <i915_drm.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xf86drm.h>

enum { INTEL = 0x8086, TIGER_LAKE = 0x9a49, TIMESTAMP_HERTZ = 19200000 };

static drmDevicePtr card(void) {
    static char *nodes[DRM_NODE_MAX] = {[DRM_NODE_PRIMARY] = "/dev/null", [DRM_NODE_RENDER] = "/dev/null"};
    static drmPciBusInfo bus = {.dev = 2};
    static drmPciDeviceInfo chip = {.vendor_id = INTEL, .device_id = TIGER_LAKE, .revision_id = 1};
    static drmDevice device = {
        .nodes = nodes, .available_nodes = 1 << DRM_NODE_RENDER, .bustype = DRM_BUS_PCI, .businfo.pci = &bus, .deviceinfo.pci = &chip,
    };
    return &device;
}

int drmGetDevices2(uint32_t flags, drmDevicePtr devices[], int room) {
    if (devices && room > 0) devices[0] = card();
    return 1;
}

int drmGetDevice2(int file, uint32_t flags, drmDevicePtr *device) {
    *device = card();
    return 0;
}

void drmFreeDevice(drmDevicePtr *device) {}
void drmFreeDevices(drmDevicePtr devices[], int count) {}

// Any other parameter asks whether the kernel has some feature.
static int parameter(int which) {
    switch (which) {
    case I915_PARAM_CHIPSET_ID: return TIGER_LAKE;
    case I915_PARAM_CS_TIMESTAMP_FREQUENCY: return TIMESTAMP_HERTZ;
    case I915_PARAM_MMAP_GTT_VERSION: return 0; // so that memory is mapped through DRM_IOCTL_I915_GEM_MMAP
    default: return 1;
    }
}

int ioctl(int file, unsigned long request, ...) {
    static uint32_t handles;
    va_list rest;
    va_start(rest, request);
    void *data = va_arg(rest, void *);
    va_end(rest);
    if (_IOC_TYPE(request) != DRM_IOCTL_BASE) return syscall(SYS_ioctl, file, request, data);

    switch (_IOC_NR(request)) {
    case _IOC_NR(DRM_IOCTL_GET_CAP): ((struct drm_get_cap *)data)->value = 1; break;
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE): ((struct drm_syncobj_create *)data)->handle = ++handles; break;
    case _IOC_NR(DRM_IOCTL_I915_GEM_CREATE): ((struct drm_i915_gem_create *)data)->handle = ++handles; break;
    case _IOC_NR(DRM_IOCTL_I915_GEM_USERPTR): ((struct drm_i915_gem_userptr *)data)->handle = ++handles; break;
    case _IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_CREATE): ((struct drm_i915_gem_context_create *)data)->ctx_id = ++handles; break;
    case _IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM): ((struct drm_i915_gem_context_param *)data)->value = 1ull << 48; break; // the address space
    case _IOC_NR(DRM_IOCTL_I915_GETPARAM): {
        drm_i915_getparam_t *question = data;
        *question->value = parameter(question->param);
        break;
    }
    case _IOC_NR(DRM_IOCTL_I915_GEM_GET_APERTURE): {
        struct drm_i915_gem_get_aperture *aperture = data;
        aperture->aper_size = aperture->aper_available_size = 4ull << 30;
        break;
    }
    case _IOC_NR(DRM_IOCTL_I915_GEM_MMAP): {
        struct drm_i915_gem_mmap *mapping = data;
        mapping->addr_ptr = (uintptr_t)mmap(NULL, mapping->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        break;
    }
    case _IOC_NR(DRM_IOCTL_I915_QUERY): // Without an answer, the driver goes by its own table of chips.
        errno = EINVAL;
        return -1;
    }
    return 0;
}
