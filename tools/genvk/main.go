// Command genvk writes the part of the Vulkan API that package vk calls, from
// the Khronos registry.
package main

import (
	"flag"
	"go/format"
	"log"
	"os"
)

// Each table is loaded through the entry point that Vulkan defines for it.
var tables = []table{
	{"GlobalFuncs", `CreateInstance EnumerateInstanceExtensionProperties`},
	{"InstanceFuncs", `DestroyInstance EnumeratePhysicalDevices EnumerateDeviceExtensionProperties
		GetPhysicalDeviceProperties GetPhysicalDeviceProperties2 GetPhysicalDeviceMemoryProperties
		GetPhysicalDeviceFeatures2 GetPhysicalDeviceQueueFamilyProperties CreateDevice GetDeviceProcAddr`},
	{"CooperativeFuncs", `GetPhysicalDeviceCooperativeMatrixPropertiesKHR`},
	{"DebugFuncs", `CreateDebugUtilsMessengerEXT DestroyDebugUtilsMessengerEXT`},
	{"SurfaceFuncs", `DestroySurfaceKHR GetPhysicalDeviceSurfaceSupportKHR
		GetPhysicalDeviceSurfaceCapabilitiesKHR GetPhysicalDeviceSurfaceFormatsKHR`},
	{"SwapchainFuncs", `CreateSwapchainKHR DestroySwapchainKHR GetSwapchainImagesKHR
		AcquireNextImageKHR QueuePresentKHR CmdCopyBufferToImage`},
	{"DeviceFuncs", `DestroyDevice GetDeviceQueue QueueSubmit DeviceWaitIdle
		AllocateMemory FreeMemory MapMemory
		CreateBuffer DestroyBuffer GetBufferMemoryRequirements BindBufferMemory
		CreateShaderModule DestroyShaderModule CreateComputePipelines DestroyPipeline
		CreatePipelineLayout DestroyPipelineLayout CreatePipelineCache DestroyPipelineCache GetPipelineCacheData
		CreateDescriptorSetLayout DestroyDescriptorSetLayout CreateDescriptorPool DestroyDescriptorPool
		ResetDescriptorPool AllocateDescriptorSets UpdateDescriptorSets
		CreateCommandPool DestroyCommandPool ResetCommandPool AllocateCommandBuffers
		BeginCommandBuffer EndCommandBuffer CreateFence DestroyFence ResetFences WaitForFences
		CreateSemaphore DestroySemaphore
		CreateQueryPool DestroyQueryPool GetQueryPoolResults
		CmdBindPipeline CmdBindDescriptorSets CmdPushConstants CmdDispatch CmdDispatchIndirect CmdPipelineBarrier
		CmdCopyBuffer CmdFillBuffer CmdResetQueryPool CmdWriteTimestamp`},
}

// Structs that are reached only through pNext or a callback.
const chained = `VkValidationFeaturesEXT VkPhysicalDeviceMaintenance3Properties
	VkPhysicalDeviceDriverProperties VkDebugUtilsMessengerCallbackDataEXT
	VkPhysicalDeviceSubgroupProperties VkPhysicalDeviceShaderSMBuiltinsPropertiesNV VkPhysicalDeviceShaderCorePropertiesAMD
	VkPhysicalDeviceCooperativeMatrixFeaturesKHR VkPhysicalDeviceVulkanMemoryModelFeatures VkPhysicalDeviceShaderFloat16Int8Features
	VkPhysicalDevice16BitStorageFeatures VkPhysicalDeviceSubgroupSizeControlFeatures VkPhysicalDeviceSubgroupSizeControlProperties
	VkPhysicalDeviceIDProperties VkPhysicalDevicePCIBusInfoPropertiesEXT`

// Structs that are only ever passed as a null pointer.
const opaque = `VkAllocationCallbacks VkBufferMemoryBarrier
	VkDescriptorImageInfo VkCopyDescriptorSet VkCommandBufferInheritanceInfo
	VkDebugUtilsLabelEXT VkDebugUtilsObjectNameInfoEXT`

const constants = `SUCCESS INCOMPLETE ERROR_OUT_OF_HOST_MEMORY ERROR_OUT_OF_DEVICE_MEMORY ERROR_DEVICE_LOST
	ERROR_TOO_MANY_OBJECTS ERROR_LAYER_NOT_PRESENT
	INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
	DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT
	DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT
	PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU PHYSICAL_DEVICE_TYPE_DISCRETE_GPU PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU
	DRIVER_ID_NVIDIA_PROPRIETARY DRIVER_ID_MESA_NVK DRIVER_ID_MESA_RADV DRIVER_ID_MESA_LLVMPIPE
	DRIVER_ID_INTEL_OPEN_SOURCE_MESA DRIVER_ID_INTEL_PROPRIETARY_WINDOWS
	PHYSICAL_DEVICE_TYPE_CPU QUEUE_GRAPHICS_BIT QUEUE_COMPUTE_BIT QUEUE_TRANSFER_BIT QUEUE_SPARSE_BINDING_BIT SHARING_MODE_CONCURRENT
	SUBGROUP_FEATURE_BASIC_BIT SUBGROUP_FEATURE_ARITHMETIC_BIT PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT
	COMPONENT_TYPE_FLOAT16_KHR COMPONENT_TYPE_FLOAT32_KHR SCOPE_SUBGROUP_KHR
	MEMORY_PROPERTY_DEVICE_LOCAL_BIT MEMORY_PROPERTY_HOST_VISIBLE_BIT MEMORY_PROPERTY_HOST_COHERENT_BIT
	MEMORY_PROPERTY_HOST_CACHED_BIT MEMORY_HEAP_DEVICE_LOCAL_BIT
	BUFFER_USAGE_TRANSFER_SRC_BIT BUFFER_USAGE_TRANSFER_DST_BIT BUFFER_USAGE_UNIFORM_BUFFER_BIT
	BUFFER_USAGE_STORAGE_BUFFER_BIT BUFFER_USAGE_INDIRECT_BUFFER_BIT DESCRIPTOR_TYPE_UNIFORM_BUFFER DESCRIPTOR_TYPE_STORAGE_BUFFER
	SHADER_STAGE_COMPUTE_BIT PIPELINE_BIND_POINT_COMPUTE
	PIPELINE_STAGE_COMPUTE_SHADER_BIT PIPELINE_STAGE_DRAW_INDIRECT_BIT PIPELINE_STAGE_TRANSFER_BIT PIPELINE_STAGE_HOST_BIT
	PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT
	ACCESS_UNIFORM_READ_BIT ACCESS_INDIRECT_COMMAND_READ_BIT ACCESS_SHADER_READ_BIT ACCESS_SHADER_WRITE_BIT ACCESS_TRANSFER_READ_BIT
	ACCESS_TRANSFER_WRITE_BIT ACCESS_HOST_READ_BIT
	QUERY_TYPE_TIMESTAMP QUERY_RESULT_64_BIT QUERY_RESULT_WAIT_BIT
	ERROR_OUT_OF_DATE_KHR SUBOPTIMAL_KHR FORMAT_B8G8R8A8_UNORM FORMAT_B8G8R8A8_SRGB FORMAT_R8G8B8A8_UNORM FORMAT_R8G8B8A8_SRGB
	PRESENT_MODE_FIFO_KHR IMAGE_USAGE_TRANSFER_DST_BIT IMAGE_ASPECT_COLOR_BIT
	IMAGE_LAYOUT_UNDEFINED IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL IMAGE_LAYOUT_PRESENT_SRC_KHR`

func main() {
	path := flag.String("registry", "vk.xml", "the Khronos registry, 1.3.255 or later")
	out := flag.String("o", "abi_gen.go", "the file to write")
	flag.Parse()

	reg, err := readRegistry(*path)
	if err != nil {
		log.Fatal(err)
	}
	source, err := format.Source(generate(reg))
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(*out, source, 0o644); err != nil {
		log.Fatal(err)
	}
}
